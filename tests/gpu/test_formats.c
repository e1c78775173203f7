/* Every device format against the plain loop. */
#include "device.h"
#include "linalg/matrix.h"
#include "support/format_check.h"
#include "support/zoo.h"
#include "tune/device_plan.h"

#include <sprax/gallery.h>
#include <string.h>

static unsigned every_format(void)
{
    int count = 0;
    while (spx_device_format_name(count)) count++;
    return (1U << count) - 1;
}

TEST(every_format_multiplies_the_zoo_in_every_type)
{
    for (int type = 0; type < COUNT(device_types); type++) {
        unsigned held = 0;
        for (int n = 0; n < zoo_size; n++)
            held |= check_device_formats_on(device(), zoo[n].name,
                                            zoo_matrix(&zoo[n], device_types[type]));
        assert_int_equal(held, every_format());
    }
}

static sprax_csr generated(const char *spec, sprax_type type)
{
    sprax_matrix *a = NULL;
    sprax_csr copy;
    assert_ok(sprax_gallery(spec, NULL, &a));
    assert_ok(spx_csr_copy(spx_matrix_csr(a), type,
                           sprax_type_is_complex(type) ? CMPLXL(0.6, 0.8) : 1, &copy));
    sprax_matrix_destroy(&a);
    return copy;
}

/* Rows of the given lengths, with columns `gap` apart. */
static sprax_csr with_lengths(sprax_type type, const int *lengths, int rows, int gap)
{
    int64_t entries = 0, longest = 0;
    for (int i = 0; i < rows; i++) {
        entries += lengths[i];
        longest = spx_max(longest, lengths[i]);
    }
    sprax_csr a;
    uint64_t seed = 3;
    assert_ok(spx_csr_allocate(type, rows, longest * gap + 1, entries, &a));
    for (int i = 0; i < rows; i++) {
        a.start[i + 1] = a.start[i] + lengths[i];
        for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
            a.col[k] = (int32_t)(k - a.start[i]) * gap + 1;
            spx_scalar_store(type, k % 50 == 7 ? -0.0 : random_uniform(&seed), a.value, k);
        }
    }
    return a;
}

TEST(rows_on_either_side_of_each_limit_are_whole)
{
    static const int lengths[] = {1023, 1, 1024, 0, 1025, 15, 16, 17, 700, 8192, 8193, 0, 12289, 3};
    for (int type = 0; type < COUNT(device_types); type++)
        check_device_formats_on(
            device(), "long rows",
            with_lengths(device_types[type], lengths, COUNT(lengths), type % 2 ? 1 : 20));
    for (int gap = UINT16_MAX; gap <= UINT16_MAX + 1; gap++)
        check_device_formats_on(device(), "columns at 16 bits",
                                with_lengths(SPRAX_DOUBLE, (int[]){2, 2}, 2, gap));
}

TEST(generated_matrices_of_every_kind_multiply)
{
    static const char *const specs[] = {"power-law:70000:3", "mesh:900:3:900", "mesh:200:5",
                                        "diffusion27:11"};
    for (int s = 0; s < COUNT(specs); s++)
        check_device_formats_on(device(), specs[s], generated(specs[s], SPRAX_DOUBLE));
}

/* z = alpha A x + beta z with its sum, and a smoothing step, against A x by itself. */
static void check_endings(const sprax_csr *a, const char *format)
{
    const int64_t n = a->rows;
    const double error = 1000 * spx_type_epsilon(a->type);
    twin x = random_twin(a->type, n, 1), ax = random_twin(a->type, n, 2),
         z = random_twin(a->type, n, 3), before = random_twin(a->type, n, 3),
         sums = random_twin(SPRAX_COMPLEX_DOUBLE, 2, 4);
    spx_device_storage *s = NULL;
    assert_ok(spx_device_storage_create(device(), a, format, &s));
    assert_ok(
        spx_device_product(stream(), s, x.there, &(spx_update){.alpha.factor = 1, .z = ax.there}));
    for (int again = 0; again < 2; again++) {
        send(z);
        const spx_update update = {{2, NULL}, {-3, NULL},        z.there,
                                   z.there,   slot(sums, again), .with = x.there};
        assert_ok(spx_device_product(stream(), s, x.there, &update));
    }
    fetched(ax), fetched(z), fetched(sums);
    sprax_scalar sum = 0;
    for (int64_t i = 0; i < n; i++) {
        assert_near(at(z, i), 2 * at(ax, i) - 3 * at(before, i), error);
        sum += conjl(at(x, i)) * at(z, i);
    }
    assert_near(at(sums, 0), sum, 1e-12 * (double)n);
    assert_true(at(sums, 0) == at(sums, 1));

    const spx_smoothing smoothing = {0.25, 0.5, before.there, z.there, ax.there, ax.there};
    twin old_ax = random_twin(a->type, n, 0);
    memcpy(old_ax.host, ax.host, bytes_of(old_ax));
    assert_ok(spx_device_smooth(stream(), s, x.there, &smoothing));
    fetched(ax);
    for (int64_t i = 0; i < old_ax.n; i++)
        assert_near(at(ax, i),
                    1.25 * at(x, i) - 0.25 * at(old_ax, i) +
                        0.5 * at(before, i) * (at(z, i) - at(old_ax, i)),
                    error);
    spx_device_storage_destroy(&s);
    RELEASE(x, ax, z, before, sums, old_ax);
}

TEST(every_format_fuses_updates_sums_and_smoothing)
{
    for (int type = 0; type < COUNT(device_types); type++) {
        sprax_csr a = generated("poisson5:23", device_types[type]);
        for (int f = 0; spx_device_format_name(f); f++)
            check_endings(&a, spx_device_format_name(f));
        spx_csr_free(&a);
    }
    sprax_csr a = generated("mesh:300:3", SPRAX_DOUBLE);
    check_endings(&a, "blocks");
    spx_csr_free(&a);
}

TEST(more_rows_than_a_launch_has_threads_are_all_taken)
{
    sprax_csr a = generated("diagonal:1100000", SPRAX_DOUBLE);
    check_endings(&a, "csr"); /* which has more groups than the stream has partial sums */
    check_endings(&a, "sell");
    spx_csr_free(&a);
}

static spx_device_plan planned(const char *spec, const char *pinned)
{
    sprax_csr a = generated(spec, SPRAX_DOUBLE);
    spx_device_plan plan;
    spx_device_storage *s = NULL;
    assert_ok(spx_device_plan_storage(device(), &a, pinned, &plan, &s));
    assert_string_equal(plan.format, spx_device_storage_format(s));
    spx_device_storage_destroy(&s);
    spx_csr_free(&a);
    return plan;
}

/* The choice for a device of 8 multiprocessors, whatever this one has. */
static const char *choice_for(const char *spec)
{
    sprax_csr a = generated(spec, SPRAX_DOUBLE);
    spx_device_plan plan;
    assert_ok(spx_device_predict(&a, 8, &plan));
    spx_csr_free(&a);
    return plan.format;
}

TEST(the_model_finds_each_structure)
{
    assert_string_equal(choice_for("poisson7:40"), "dictionary");
    assert_string_equal(choice_for("diffusion7:40"), "diagonals+triangle");
    assert_string_equal(choice_for("banded:50000"), "dia");
    assert_string_equal(choice_for("mesh:8000:3"), "blocks");
    assert_string_equal(choice_for("mesh:30000"), "sell");
    assert_string_equal(choice_for("power-law:50000"), "csr");
    assert_string_equal(choice_for("matrow:50000"), "csr");
}

TEST(predicted_sizes_are_near_the_real_ones)
{
    sprax_csr a = generated("mesh:8000:3:500", SPRAX_DOUBLE);
    for (int f = 0; spx_device_format_name(f); f++) {
        const spx_device_size size = spx_device_format_size(f, &a);
        if (size.obstacle) continue;
        spx_device_storage *s = NULL;
        assert_ok(spx_device_storage_create(device(), &a, spx_device_format_name(f), &s));
        assert_near(size.bytes / (double)spx_device_storage_bytes(s), 1, 0.1);
        spx_device_storage_destroy(&s);
    }
    spx_csr_free(&a);
}

TEST(a_plan_says_that_it_is_a_prediction_or_was_pinned)
{
    assert_string_equal(planned("poisson5:9", "sell+triangle").format, "sell");
    assert_string_equal(planned("poisson5:9", "diagonals").format, "dia");
    const spx_device_plan plan = planned("random:2000", NULL);
    spx_text text = {0};
    spx_device_plan_explain(&plan, SPRAX_AS_TEXT, &text);
    spx_device_plan_explain(&plan, SPRAX_AS_JSON, &text);
    assert_non_null(strstr(text.data, "predicted to move the fewest bytes (not timed)"));
    assert_non_null(strstr(text.data, "ruled out  too few of its rows repeat"));
    assert_non_null(strstr(text.data, "\"predicted_bytes\""));
    spx_text_discard(&text);
}

TEST(what_a_device_cannot_hold_is_refused)
{
    sprax_csr a = generated("matrow:30000", SPRAX_DOUBLE),
              in_long = generated("poisson5:3", SPRAX_LONG_DOUBLE);
    spx_device_storage *s = NULL;
    assert_fails(spx_device_plan_storage(device(), &a, "ell", NULL, &s), SPRAX_ERROR_UNSUPPORTED,
                 "blow up");
    assert_fails(spx_device_plan_storage(device(), &a, "csc", NULL, &s), SPRAX_ERROR_UNSUPPORTED,
                 "no format 'csc'");
    assert_fails(spx_device_plan_storage(device(), &in_long, NULL, NULL, &s),
                 SPRAX_ERROR_UNSUPPORTED, "long double");
    assert_null(s);
    spx_csr_free(&a);
    spx_csr_free(&in_long);
}

static sprax_status build_each_format(void *a)
{
    sprax_status status = SPRAX_OK;
    for (int f = -1; status == SPRAX_OK && (f < 0 || spx_device_format_name(f)); f++) {
        spx_device_storage *s = NULL;
        status = spx_device_plan_storage(device(), a, spx_device_format_name(f), NULL, &s);
        spx_device_storage_destroy(&s);
    }
    return status;
}

/* A device with room for so many blocks. */
static int blocks_left;

static sprax_status allocate_scarcely(const sprax_context *self, size_t bytes, void **memory)
{
    (void)self;
    if (blocks_left == 0) return sprax_fail(SPRAX_ERROR_MEMORY, "the device is full");
    blocks_left--;
    return device()->allocate(device(), bytes, memory);
}

static void free_scarcely(const sprax_context *self, void *memory)
{
    (void)self;
    blocks_left++;
    device()->free(device(), memory);
}

static sprax_status upload_scarcely(const sprax_context *self, const void *host, size_t bytes,
                                    void *memory)
{
    (void)self;
    return device()->upload(device(), host, bytes, memory);
}

TEST(every_allocation_may_fail_on_either_side)
{
    const sprax_context scarce = {.name = "scarce",
                                  .allocate = allocate_scarcely,
                                  .free = free_scarcely,
                                  .upload = upload_scarcely};
    sprax_csr a = generated("poisson5:6", SPRAX_DOUBLE);
    fail_each_allocation(build_each_format, &a);
    for (int f = 0; spx_device_format_name(f); f++) {
        sprax_status status = SPRAX_ERROR_MEMORY;
        for (int room = 0; status == SPRAX_ERROR_MEMORY; room++) {
            spx_device_storage *s = NULL;
            blocks_left = room;
            status = spx_device_storage_create(&scarce, &a, spx_device_format_name(f), &s);
            assert_true((status == SPRAX_OK) == (s != NULL) && (room > 0 || !s));
            spx_device_storage_destroy(&s);
            assert_int_equal(blocks_left, room);
        }
        assert_ok(status);
    }
    spx_csr_free(&a);
}

RUN_TESTS(cmocka_unit_test(every_format_multiplies_the_zoo_in_every_type),
          cmocka_unit_test(rows_on_either_side_of_each_limit_are_whole),
          cmocka_unit_test(generated_matrices_of_every_kind_multiply),
          cmocka_unit_test(every_format_fuses_updates_sums_and_smoothing),
          cmocka_unit_test(more_rows_than_a_launch_has_threads_are_all_taken),
          cmocka_unit_test(the_model_finds_each_structure),
          cmocka_unit_test(predicted_sizes_are_near_the_real_ones),
          cmocka_unit_test(a_plan_says_that_it_is_a_prediction_or_was_pinned),
          cmocka_unit_test(what_a_device_cannot_hold_is_refused),
          cmocka_unit_test(every_allocation_may_fail_on_either_side))
