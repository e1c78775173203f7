/* Heterogeneous arrays, on a context whose memory is a separate block of the host's. */
#include "support/support.h"

#include "kernel/vector_kernels.h"
#include "runtime/kernels.h"

#include <stdlib.h>
#include <string.h>

static int uploads, downloads;

static sprax_status allocate(const sprax_context *self, size_t bytes, void **memory)
{
    (void)self;
    *memory = calloc(1, bytes + 1);
    return *memory ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static void release(const sprax_context *self, void *memory)
{
    (void)self;
    free(memory);
}

static sprax_status upload(const sprax_context *self, const void *host, size_t bytes, void *memory)
{
    (void)self;
    uploads++;
    memcpy(memory, host, bytes);
    return SPRAX_OK;
}

static sprax_status download(const sprax_context *self, const void *memory, size_t bytes,
                             void *host)
{
    (void)self;
    downloads++;
    memcpy(host, memory, bytes);
    return SPRAX_OK;
}

static const sprax_context device = {"device", allocate, release, upload, download, NULL};
static const sprax_context second = {"second", allocate, release, upload, download, NULL};

/* Opens x, returns its first value, and where it may write stores `value` there. */
static double visit(const sprax_vector *x, const sprax_context *context, sprax_access how,
                    double value)
{
    void *values = NULL;
    assert_ok(sprax_vector_access(x, context, how, &values));
    const double found = *(double *)values;
    if (how != SPRAX_READ) *(double *)values = value;
    sprax_vector_release(x, how);
    return found;
}

TEST(values_move_only_when_an_access_needs_them)
{
    sprax_vector *x = NULL;
    uploads = downloads = 0;
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 1, 1, &(double){1}, SPRAX_COPY, &x));
    assert_near(visit(x, &device, SPRAX_READ, 0), 1, 0);
    assert_near(visit(x, NULL, SPRAX_READ, 0), 1, 0);
    assert_near(visit(x, &device, SPRAX_WRITE, 2), 1, 0);
    assert_true(uploads == 1 && downloads == 0);
    assert_near(visit(x, &second, SPRAX_READ, 0), 2, 0);
    assert_near(visit(x, NULL, SPRAX_WRITE, 3), 2, 0);
    assert_true(uploads == 2 && downloads == 1);
    visit(x, &device, SPRAX_WRITE_ONLY, 4);
    assert_true(uploads == 2 && downloads == 1);
    long double norm = 0;
    assert_ok(sprax_vector_norm(x, SPRAX_NORM_2, &norm));
    assert_near(norm, 4, 0);
    sprax_vector_destroy(&x);
}

TEST(writing_one_column_keeps_the_others_and_reaches_borrowed_memory)
{
    double values[2] = {1, 2};
    sprax_vector *x = NULL, *column = NULL;
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 1, 2, values, SPRAX_BORROW, &x));
    assert_ok(sprax_vector_view(x, 1, 1, &column));
    sprax_vector_destroy(&x);
    visit(column, &device, SPRAX_WRITE_ONLY, 5);
    sprax_vector_destroy(&column);
    assert_true(values[0] == 1 && values[1] == 5);
}

TEST(a_write_conflicts_with_any_other_access)
{
    sprax_vector *x = random_vector(SPRAX_DOUBLE, 4, 2, 1), *left = NULL, *right = NULL;
    void *values = NULL;
    assert_ok(sprax_vector_view(x, 0, 1, &left));
    assert_ok(sprax_vector_view(x, 1, 1, &right));
    assert_ok(sprax_vector_access(left, NULL, SPRAX_READ, &values));
    visit(x, &device, SPRAX_READ, 0);
    assert_fails(sprax_vector_fill(0, x), SPRAX_ERROR_CONFLICT, "open for reading");
    sprax_vector_release(left, SPRAX_READ);

    assert_ok(sprax_vector_access(left, NULL, SPRAX_WRITE, &values));
    assert_ok(sprax_vector_fill(0, right));
    assert_fails(sprax_vector_access(x, NULL, SPRAX_READ, &values), SPRAX_ERROR_CONFLICT,
                 "writing");
    assert_fails(sprax_vector_access(right, &device, SPRAX_READ, &values), SPRAX_ERROR_CONFLICT,
                 "writing on host");
    sprax_vector_release(left, SPRAX_WRITE);
    assert_ok(sprax_vector_fill(0, x));
    sprax_vector_destroy(&left);
    sprax_vector_destroy(&right);
    sprax_vector_destroy(&x);
}

TEST(kernels_fall_back_to_the_host)
{
    static const spx_vector_kernels on_device;
    const sprax_context *context = &device;
    assert_ok(spx_register_kernels("vector", SPRAX_FLOAT, &device, &on_device));
    assert_ptr_equal(spx_find_kernels(&spx_vector_group, SPRAX_FLOAT, &context), &on_device);
    assert_ptr_equal(context, &device);
    assert_ptr_equal(spx_find_kernels(&spx_vector_group, SPRAX_DOUBLE, &context),
                     spx_kernels(&spx_vector_group, SPRAX_DOUBLE));
    assert_ptr_equal(context, sprax_context_host());
    assert_fails(sprax_context_find("abacus", &context), SPRAX_ERROR_DEVICE,
                 "'abacus' is not available");
}

RUN_TESTS(cmocka_unit_test(values_move_only_when_an_access_needs_them),
          cmocka_unit_test(writing_one_column_keeps_the_others_and_reaches_borrowed_memory),
          cmocka_unit_test(a_write_conflicts_with_any_other_access),
          cmocka_unit_test(kernels_fall_back_to_the_host))
