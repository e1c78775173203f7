#include "support/support.h"

#include "base/scalar.h"
#include "base/text.h"
#include "linalg/vector.h"

#include <stdlib.h>
#include <string.h>

/* Checks alpha op(A) x + beta y against the plain loop on `entries`, which has A's values. */
static void check_apply(const sprax_matrix *a, const sprax_matrix *entries, sprax_transpose op,
                        sprax_type type, int64_t columns)
{
    const int64_t m = sprax_matrix_rows(a), n = sprax_matrix_cols(a);
    const int64_t in = op == SPRAX_NO_TRANSPOSE ? n : m, out = m + n - in;
    const sprax_scalar alpha = sprax_type_is_complex(type) ? 2 + I : 2;
    sprax_vector *x = random_vector(type, in, columns, 2), *y = NULL, *ax = NULL;
    assert_ok(sprax_vector_create(type, out, columns, &ax));
    assert_ok(sprax_vector_fill(NAN, ax));
    assert_ok(sprax_matrix_apply(a, op, 1, x, 0, ax));
    assert_product(entries, op, x, ax);
    assert_ok(sprax_vector_clone(ax, &y));
    assert_ok(sprax_matrix_apply(a, op, alpha, x, -alpha, y));
    long double left = 0;
    assert_ok(sprax_vector_norm(y, SPRAX_NORM_MAX, &left));
    assert_near(left, 0, 400 * spx_type_epsilon(type));
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    sprax_vector_destroy(&ax);
}

TEST(products_with_the_transpose_and_adjoint_match_the_plain_loop)
{
    static const char *const formats[] = {"auto", "csr", "sell"};
    for (int isa = 0; sprax_instruction_set(isa); isa++)
        for (int t = 0; t < COUNT(all_types); t++)
            for (int f = 0; f < COUNT(formats) - spx_type_is_long(all_types[t]); f++) {
                char settings[64];
                spx_format(settings, sizeof settings, "threads=3 format=%s isa=%s", formats[f],
                           sprax_instruction_set(isa));
                sprax_matrix *a = random_matrix(all_types[t], 1500, 1100, 24, 1, settings);
                for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
                    check_apply(a, a, op, all_types[t], 1);
                    if (isa == 0) check_apply(a, a, op, sprax_type_complex(all_types[t]), 2);
                }
                sprax_matrix_destroy(&a);
            }
}

static void *values_of(const sprax_vector *x)
{
    void *values = NULL;
    assert_ok(sprax_vector_access(x, NULL, SPRAX_WRITE, &values));
    assert_ok(sprax_vector_release(x, SPRAX_WRITE));
    return values;
}

/* A copy whose values are x's, read as an array with `stride` values a line, and transposed. */
static sprax_vector *transposed_values(const sprax_vector *x, int64_t stride)
{
    const int64_t n = spx_vector_length(x);
    sprax_vector *copy = NULL;
    assert_ok(sprax_vector_clone(x, &copy));
    for (int64_t k = 0; k < n; k++)
        vector_set(copy, k % stride * (n / stride) + k / stride, vector_at(x, k));
    return copy;
}

static void check_row_major(const sprax_matrix *a, const sprax_matrix *entries, sprax_transpose op,
                            int64_t columns)
{
    const int64_t m = sprax_matrix_rows(a), n = sprax_matrix_cols(a);
    const int64_t in = op == SPRAX_NO_TRANSPOSE ? n : m;
    sprax_vector *x = random_vector(sprax_matrix_type(a), in, columns, 2);
    sprax_vector *x_rows = transposed_values(x, in);
    sprax_vector *y_rows = random_vector(sprax_matrix_type(a), m + n - in, columns, 3);
    assert_ok(sprax_matrix_multiply_array(a, op, SPRAX_ROW_MAJOR, columns, values_of(x_rows),
                                          values_of(y_rows)));
    sprax_vector *y = transposed_values(y_rows, columns);
    assert_product(entries, op, x, y);
    sprax_vector **const all[] = {&x, &x_rows, &y_rows, &y};
    for (int k = 0; k < COUNT(all); k++) sprax_vector_destroy(all[k]);
}

/* By the last width, the transposed products are enough to repay a transpose. */
TEST(row_major_arrays_of_any_width_match_the_plain_loop)
{
    static const int widths[] = {1, 2, 3, 7, 13, 30, 37};
    for (int isa = 0; sprax_instruction_set(isa); isa++)
        for (int t = 0; t < COUNT(all_types); t++) {
            char settings[64];
            spx_format(settings, sizeof settings, "threads=3 isa=%s", sprax_instruction_set(isa));
            sprax_matrix *a = random_matrix(all_types[t], 170, 110, 30, 1, settings);
            for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
                for (int w = 0; w < COUNT(widths); w++) check_row_major(a, a, op, widths[w]);
            sprax_matrix_destroy(&a);
        }
    sprax_matrix *stencil = grid_matrix(SPRAX_FLOAT, 40, 0, 0.5);
    assert_ok(sprax_matrix_set_format(stencil, "dictionary"));
    check_row_major(stencil, stencil, SPRAX_NO_TRANSPOSE, 2);
    double x[2];
    assert_fails(
        sprax_matrix_multiply_array(stencil, SPRAX_TRANSPOSE, SPRAX_ROW_MAJOR, 2, x, x + 1),
        SPRAX_ERROR_INPUT, "overlap");
    assert_fails(sprax_matrix_multiply_array(stencil, SPRAX_TRANSPOSE, SPRAX_ROW_MAJOR, -1, x, x),
                 SPRAX_ERROR_INPUT, "-1 columns");
    sprax_matrix_destroy(&stencil);
}

static sprax_status forward(void *data, sprax_transpose op, const sprax_vector *x, sprax_vector *y)
{
    return sprax_matrix_apply(data, op, 1, x, 0, y);
}

TEST(operators_multiply_like_matrices)
{
    sprax_matrix *entries = grid_matrix(SPRAX_COMPLEX_DOUBLE, 6, 0, 0.5 * I), *a = NULL;
    sprax_operator op = {SPRAX_COMPLEX_DOUBLE, 36, 36, forward, NULL, entries, false, true};
    assert_ok(sprax_matrix_from_operator(&op, NULL, &a));
    check_row_major(a, entries, SPRAX_TRANSPOSE, 3);
    for (sprax_transpose how = SPRAX_NO_TRANSPOSE; how <= SPRAX_ADJOINT; how++)
        for (int columns = 1; columns <= 2; columns++)
            check_apply(a, entries, how, op.type, columns);
    assert_fails(sprax_matrix_set_format(a, "sell"), SPRAX_ERROR_INPUT, "only by its products");
    sprax_matrix_destroy(&a);

    op.is_hermitian = false;
    sprax_vector *x = random_vector(op.type, 36, 1, 1), *y = random_vector(op.type, 36, 1, 1);
    assert_ok(sprax_matrix_from_operator(&op, NULL, &a));
    assert_fails(sprax_matrix_apply(a, SPRAX_ADJOINT, 1, x, 0, y), SPRAX_ERROR_INPUT, "transpose");
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&entries);
}

TEST(operands_that_overlap_or_do_not_fit_are_refused)
{
    double values[7] = {0};
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 2, 0, 0);
    sprax_vector *x = NULL, *y = NULL, *single = random_vector(SPRAX_FLOAT, 4, 1, 1);
    sprax_vector *longer = random_vector(SPRAX_DOUBLE, 5, 1, 1);
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 4, 1, values, SPRAX_BORROW, &x));
    assert_ok(sprax_vector_from_array(SPRAX_DOUBLE, 4, 1, values + 3, SPRAX_BORROW, &y));
    assert_fails(sprax_matrix_multiply(a, x, y), SPRAX_ERROR_INPUT, "overlap");
    assert_fails(sprax_matrix_multiply(a, x, x), SPRAX_ERROR_INPUT, "overlap");
    assert_fails(sprax_matrix_multiply(a, single, y), SPRAX_ERROR_INPUT, "x holds float");
    assert_fails(sprax_matrix_multiply(a, longer, y), SPRAX_ERROR_INPUT, "x has 5 rows");
    sprax_vector *all[] = {x, y, single, longer};
    for (int i = 0; i < COUNT(all); i++) sprax_vector_destroy(&all[i]);
    sprax_matrix_destroy(&a);
}

TEST(a_polynomial_matches_its_terms)
{
    const sprax_scalar c[] = {2, -1, 0, 0.25};
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 7, 0, 0.3);
    for (int count = 0; count <= COUNT(c); count++) {
        const int columns = 1 + count % 2;
        sprax_vector *x = random_vector(SPRAX_DOUBLE, 49, columns, 1), *y = NULL, *next = NULL;
        assert_ok(sprax_vector_clone(x, &y));
        assert_ok(sprax_vector_clone(x, &next));
        assert_ok(sprax_matrix_polynomial(a, c, count, x, y));
        for (int k = 0; k < count; k++) {
            assert_ok(sprax_vector_add(-c[k], x, 1, y));
            assert_ok(sprax_matrix_multiply(a, x, next));
            assert_ok(sprax_vector_assign(1, next, x));
        }
        long double left = 1;
        assert_ok(sprax_vector_norm(y, SPRAX_NORM_MAX, &left));
        assert_near(left, 0, 1e-12);
        sprax_vector_destroy(&x);
        sprax_vector_destroy(&y);
        sprax_vector_destroy(&next);
    }
    sprax_matrix_destroy(&a);
}

/* Which format wins is the planner's affair; on a large constant stencil it is never CSR. */
TEST(a_matrix_converts_itself_after_enough_products_unless_pinned)
{
    sprax_vector *x = random_vector(SPRAX_DOUBLE, 22500, 1, 1), *y = NULL;
    assert_ok(sprax_vector_clone(x, &y));
    for (int pinned = 0; pinned <= 1; pinned++) {
        sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 150, 0, 0);
        if (pinned) assert_ok(sprax_matrix_set_format(a, "csr"));
        for (int k = 0; k < 50; k++) {
            assert_ok(sprax_matrix_multiply(a, x, y));
            if (k == 10) assert_string_equal(sprax_matrix_format(a), "csr");
        }
        assert_int_equal(strcmp(sprax_matrix_format(a), "csr") == 0, pinned);
        assert_product(a, SPRAX_NO_TRANSPOSE, x, y);
        sprax_matrix_destroy(&a);
    }
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

TEST(a_matrix_converts_again_after_an_update_only_if_its_products_repaid_that)
{
    static const struct {
        int products;
        bool converted;
    } steps[] = {{30, false}, {30, false}, {50, true}, {5, true}, {5, false}};
    sprax_vector *x = random_vector(SPRAX_DOUBLE, 22500, 1, 1), *y = NULL;
    assert_ok(sprax_vector_clone(x, &y));
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 150, 0, 0);
    for (int s = 0; s < COUNT(steps); s++) {
        sprax_arrays arrays;
        assert_ok(sprax_matrix_arrays(a, &arrays));
        assert_ok(sprax_matrix_update(a, &arrays, SPRAX_COPY));
        for (int k = 0; k < steps[s].products; k++) assert_ok(sprax_matrix_multiply(a, x, y));
        assert_int_equal(strcmp(sprax_matrix_format(a), "csr") != 0, steps[s].converted);
    }
    sprax_matrix_destroy(&a);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

TEST(an_update_of_the_same_size_is_checked_in_full)
{
    int32_t start[] = {0, 2, 3}, col[] = {0, 1, 1};
    double value[] = {1, 2, 3}, y[2];
    const double x[] = {1, 10, 100};
    const sprax_arrays arrays = {SPRAX_CSR,   SPRAX_DOUBLE, 2,     3,   3,
                                 SPRAX_INT32, SPRAX_INT32,  start, col, value};
    static const double expected[][2] = {{24, 30}, {24, 300}, {4, 320}, {4, 320}};
    sprax_matrix *a = NULL;
    assert_ok(sprax_matrix_from_arrays(&arrays, SPRAX_COPY, NULL, &a));
    for (int step = 0; step < COUNT(expected); step++) {
        value[0] = step < 3 ? 4 : NAN;
        col[2] = step < 1 ? 1 : 2;
        start[1] = step < 2 ? 2 : 1;
        assert_int_equal(sprax_matrix_update(a, &arrays, SPRAX_COPY),
                         step < 3 ? SPRAX_OK : SPRAX_ERROR_INPUT);
        assert_ok(sprax_matrix_multiply_array(a, SPRAX_NO_TRANSPOSE, SPRAX_COLUMN_MAJOR, 1, x, y));
        assert_memory_equal(y, expected[step], sizeof y);
    }
    sprax_matrix_destroy(&a);
}

TEST(an_update_reaches_every_product_and_may_break_what_a_format_relied_on)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 60, 0, 0);
    sprax_matrix *later[] = {grid_matrix(SPRAX_DOUBLE, 60, 1, 0.5),
                             random_matrix(SPRAX_DOUBLE, 50, 70, 5, 1, NULL)};
    assert_ok(sprax_matrix_tune(a, 100000, 0));
    for (int k = 0; k < 8; k++) check_apply(a, a, SPRAX_TRANSPOSE, SPRAX_DOUBLE, 1);
    for (int k = 0; k < 2; k++) check_row_major(a, a, SPRAX_TRANSPOSE, 40);
    for (int i = 0; i < COUNT(later); i++) {
        sprax_arrays arrays;
        assert_ok(sprax_matrix_arrays(later[i], &arrays));
        assert_ok(sprax_matrix_update(a, &arrays, SPRAX_COPY));
        arrays.entries++;
        assert_fails(sprax_matrix_update(a, &arrays, SPRAX_COPY), SPRAX_ERROR_INPUT, "offsets");
        for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_TRANSPOSE; op++)
            check_apply(a, later[i], op, SPRAX_DOUBLE, 1);
        check_row_major(a, later[i], SPRAX_TRANSPOSE, 5);
        sprax_matrix_destroy(&later[i]);
    }
    sprax_matrix_destroy(&a);
}

RUN_TESTS(
    cmocka_unit_test(products_with_the_transpose_and_adjoint_match_the_plain_loop),
    cmocka_unit_test(row_major_arrays_of_any_width_match_the_plain_loop),
    cmocka_unit_test(a_matrix_converts_again_after_an_update_only_if_its_products_repaid_that),
    cmocka_unit_test(an_update_of_the_same_size_is_checked_in_full),
    cmocka_unit_test(operators_multiply_like_matrices),
    cmocka_unit_test(operands_that_overlap_or_do_not_fit_are_refused),
    cmocka_unit_test(a_polynomial_matches_its_terms),
    cmocka_unit_test(a_matrix_converts_itself_after_enough_products_unless_pinned),
    cmocka_unit_test(an_update_reaches_every_product_and_may_break_what_a_format_relied_on))
