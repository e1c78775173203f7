#include "support/generated.h"
#include "support/support.h"

#include "gallery/gallery.h"

#include <stdio.h>
#include <string.h>

static double entry(const sprax_csr *a, int64_t row, int32_t col)
{
    const int64_t k = spx_csr_find(a, row, col);
    return k < 0 ? 0 : ((double *)a->value)[k];
}

TEST(sizes_follow_the_definitions)
{
    const struct {
        const char *spec;
        int64_t rows, entries, first_row;
    } cases[] = {
        {"poisson5:4", 16, 64, 3},       {"poisson5:5:1", 5, 13, 2},
        {"poisson9:4:3", 12, 70, 4},     {"poisson7:3", 27, 135, 4},
        {"poisson27:2:3:4", 24, 280, 8}, {"poisson27:1", 1, 1, 1},
        {"diffusion7:3", 27, 135, 4},    {"diagonal:1e2", 100, 100, 1},
        {"banded:10", 10, 44, 3},        {"banded:10:0:99", 10, 55, 10},
        {"triangular:10", 10, 55, 1},    {"matrow:10", 10, 37, 10},
        {"matcol:10", 10, 37, 3},        {"matcol:2", 2, 4, 2},
        {"matrow:10:0", 10, 10, 1},
    };
    for (int c = 0; c < COUNT(cases); c++) {
        sprax_csr a = generated(cases[c].spec);
        assert_int_equal(a.rows, cases[c].rows);
        assert_int_equal(spx_csr_entries(&a), cases[c].entries);
        assert_int_equal(a.start[1], cases[c].first_row);
        spx_csr_free(&a);
    }
}

TEST(poisson_stencils_have_their_textbook_values)
{
    const char *specs[] = {"poisson5:3", "poisson7:3", "poisson9:3", "poisson27:3"};
    const double diagonal[] = {4, 6, 8, 26};
    for (int c = 0; c < COUNT(specs); c++) {
        sprax_csr a = generated(specs[c]);
        for (int64_t i = 0; i < a.rows; i++)
            for (int64_t k = a.start[i]; k < a.start[i + 1]; k++)
                assert_true(((double *)a.value)[k] == (a.col[k] == i ? diagonal[c] : -1));
        spx_csr_free(&a);
    }
}

TEST(meshes_and_diffusion_are_exactly_symmetric)
{
    const char *specs[] = {"diffusion7:4:5:6", "diffusion27:5", "mesh:500", "mesh:333:3:100:30"};
    for (int c = 0; c < COUNT(specs); c++) {
        sprax_csr a = generated(specs[c]);
        assert_true(spx_csr_entries(&a) > 5 * a.rows);
        for (int32_t i = 0; i < a.rows; i++)
            for (int64_t k = a.start[i]; k < a.start[i + 1]; k++)
                assert_true(((double *)a.value)[k] == entry(&a, a.col[k], i));
        spx_csr_free(&a);
    }
}

TEST(power_law_columns_sum_to_one_and_rows_are_uneven)
{
    enum { N = 3000 };
    sprax_csr a = generated("power-law:3000");
    double sum[N] = {0};
    int64_t longest = 0;
    for (int64_t k = 0; k < spx_csr_entries(&a); k++) sum[a.col[k]] += ((double *)a.value)[k];
    for (int64_t i = 0; i < N; i++) {
        if (sum[i] != 0) assert_near(sum[i], 1, 1e-12);
        if (a.start[i + 1] - a.start[i] > longest) longest = a.start[i + 1] - a.start[i];
    }
    assert_in_range(spx_csr_entries(&a), 5 * N, 10 * N);
    assert_true(longest > 200);
    spx_csr_free(&a);
}

static bool are_identical(const char *spec, const char *settings, const char *other_spec,
                          const char *other_settings)
{
    sprax_options *options[] = {options_of("%s", settings), options_of("%s", other_settings)};
    sprax_matrix *a[2];
    sprax_arrays arrays[2];
    for (int k = 0; k < 2; k++) {
        assert_ok(sprax_gallery(k ? other_spec : spec, options[k], &a[k]));
        assert_ok(sprax_matrix_arrays(a[k], &arrays[k]));
    }
    const size_t n = (size_t)arrays[0].entries;
    const bool same = arrays[0].entries == arrays[1].entries &&
                      memcmp(arrays[0].col, arrays[1].col, n * sizeof(int32_t)) == 0 &&
                      memcmp(arrays[0].value, arrays[1].value, n * sizeof(double)) == 0;
    for (int k = 0; k < 2; k++) {
        sprax_matrix_destroy(&a[k]);
        sprax_options_destroy(&options[k]);
    }
    return same;
}

TEST(the_seed_decides_and_the_threads_do_not)
{
    const char *specs[] = {"random:9000:7000:10", "power-law:9000:8", "mesh:9000:1:50:14",
                           "diffusion7:20:21:22"};
    for (int c = 0; c < COUNT(specs); c++) {
        char reseeded[64];
        snprintf(reseeded, sizeof reseeded, "%s:2", specs[c]);
        assert_true(are_identical(specs[c], "threads=1", specs[c], "threads=3"));
        assert_false(are_identical(specs[c], "threads=1", reseeded, "threads=1"));
    }
}

TEST(every_generator_honours_the_precision)
{
    sprax_options *options = options_of("precision=single");
    for (int g = 0; sprax_gallery_at(g); g++) {
        char spec[64];
        snprintf(spec, sizeof spec, "%s:%d", sprax_gallery_at(g)->name, 1 + g % 2 * 4);
        if (strcmp(sprax_gallery_at(g)->arguments, "CLASS") == 0) spec[strlen(spec) - 1] = 'S';
        sprax_matrix *a;
        assert_ok(sprax_gallery(spec, options, &a));
        assert_int_equal(sprax_matrix_type(a), SPRAX_FLOAT);
        sprax_matrix_destroy(&a);
    }
    sprax_options_destroy(&options);
}

TEST(bad_specifications_are_refused_by_cause)
{
    sprax_matrix *a;
    assert_fails(sprax_gallery("poisson:3", NULL, &a), SPRAX_ERROR_INPUT, "there are poisson5");
    assert_fails(sprax_gallery("poisson7", NULL, &a), SPRAX_ERROR_INPUT, "too few");
    assert_fails(sprax_gallery("poisson7:3:4", NULL, &a), SPRAX_ERROR_INPUT, "too few");
    assert_fails(sprax_gallery("poisson5:3:4:5", NULL, &a), SPRAX_ERROR_INPUT, "too many");
    const char *numbers[] = {"diagonal:", "diagonal:0", "diagonal:2.5", "diagonal:nan",
                             "diagonal:3x"};
    for (int c = 0; c < COUNT(numbers); c++)
        assert_fails(sprax_gallery(numbers[c], NULL, &a), SPRAX_ERROR_INPUT, "N must be");
    assert_fails(sprax_gallery("poisson7:2e9", NULL, &a), SPRAX_ERROR_UNSUPPORTED, "limit");
    assert_fails(sprax_gallery("triangular:2e9", NULL, &a), SPRAX_ERROR_MEMORY, "GB");
    assert_null(a);
}

static sprax_status generate_and_free(void *spec)
{
    sprax_csr a;
    const sprax_status status = spx_gallery_generate(spec, SPRAX_FLOAT, &a);
    spx_csr_free(&a);
    return status;
}

TEST(any_allocation_may_fail)
{
    fail_each_allocation(generate_and_free, "power-law:100");
    fail_each_allocation(generate_and_free, "mesh:50:2:50");
}

TEST(generation_can_be_interrupted)
{
    sprax_matrix *a;
    interrupt_after(0);
    assert_fails(sprax_gallery("poisson27:80", NULL, &a), SPRAX_ERROR_INTERRUPTED, "");
    interrupt_never();
}

RUN_TESTS(cmocka_unit_test(sizes_follow_the_definitions),
          cmocka_unit_test(poisson_stencils_have_their_textbook_values),
          cmocka_unit_test(meshes_and_diffusion_are_exactly_symmetric),
          cmocka_unit_test(power_law_columns_sum_to_one_and_rows_are_uneven),
          cmocka_unit_test(the_seed_decides_and_the_threads_do_not),
          cmocka_unit_test(every_generator_honours_the_precision),
          cmocka_unit_test(bad_specifications_are_refused_by_cause),
          cmocka_unit_test(any_allocation_may_fail),
          cmocka_unit_test(generation_can_be_interrupted))
