#include "base/scalar.h"
#include "support/method_check.h"
#include "support/support.h"

#include <stdlib.h>

TEST(every_method_passes_the_generic_checks)
{
    const sprax_method *method = NULL;
    for (int i = 0; (method = spx_registry_at(spx_methods(), i)); i++) check_method(method->name);
}

/* Iterations to a residual of 1e-10, which is checked. */
static int64_t iterations(const char *method, const char *settings, const sprax_matrix *a)
{
    sprax_vector *b = random_vector(a->type, a->rows.global, 1, 1);
    sprax_vector *x = random_vector(a->type, a->rows.global, 1, 2);
    spx_run_outcome outcome;
    assert_ok(run_trial((trial){method, NULL, settings, .tolerance = 1e-10}, a, b, x, &outcome));
    assert_true(true_residual(a, SPRAX_NO_TRANSPOSE, x, b) < 2e-10);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return outcome.iterations;
}

/* A wrong recurrence often still converges on an easy matrix, but not at the rate of its twin. */
TEST(methods_that_are_equal_in_theory_keep_pace)
{
    sprax_matrix *a = grid_matrix(SPRAX_COMPLEX_DOUBLE, 20, 0.1, 0.2 * I);
    const int64_t full = iterations("gmres", "restart=400", a), cg = iterations("cg", "", a);
    assert_in_range(full, 40, cg); /* past one batch of Gram-Schmidt */
    assert_in_range(iterations("minres", "", a), full - 1, full + 2);
    assert_in_range(iterations("qmr", "", a), full - 1, full + 2);
    assert_in_range(iterations("fcg", "", a), cg - 1, cg + 1);
    assert_in_range(iterations("bicg", "", a), cg - 1, cg + 1);
    assert_in_range(iterations("bicgstab", "", a), cg / 2, cg);
    const int64_t cgs = iterations("cgs", "", a), cgnr = iterations("cgnr", "", a);
    assert_in_range(cgs, cg / 2, cg);
    assert_in_range(iterations("tfqmr", "", a), cgs - 3, cgs + 3);
    assert_in_range(iterations("lsmr", "", a), cgnr - 2, cgnr + cgnr / 10);
    assert_in_range(iterations("cgne", "", a), cgnr - 2, cgnr + cgnr / 10);
    sprax_matrix_destroy(&a);
}

TEST(minres_and_cocg_solve_indefinite_systems)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 12, -1.3, 0);
    assert_in_range(iterations("minres", "", a), 1, 144);
    sprax_matrix_destroy(&a);
    a = grid_matrix(SPRAX_COMPLEX_DOUBLE, 12, -1.3 + 0.1 * I, 0);
    assert_in_range(iterations("cocg", "", a), 1, 144);
    sprax_matrix_destroy(&a);
}

TEST(threads_give_the_same_bits_each_time)
{
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 300, 1, 0.3);
    sprax_options *options = options_of("threads=3 method=bicgstab preconditioner=jacobi");
    sprax_vector *b = random_vector(SPRAX_DOUBLE, 90000, 1, 1), *x[2];
    for (int run = 0; run < 2; run++) {
        sprax_result result;
        x[run] = random_vector(SPRAX_DOUBLE, 90000, 1, 2);
        assert_ok(sprax_solve(a, b, options, x[run], &result));
        assert_true(true_residual(a, SPRAX_NO_TRANSPOSE, x[run], b) <= 1e-8);
    }
    for (int i = 0; i < 90000; i++) assert_true(vector_at(x[0], i) == vector_at(x[1], i));
    sprax_vector_destroy(&x[0]);
    sprax_vector_destroy(&x[1]);
    sprax_vector_destroy(&b);
    sprax_options_destroy(&options);
    sprax_matrix_destroy(&a);
}

/* The second half of the columns repeats the first: minimum norm makes x's halves equal. */
static sprax_matrix *doubled(sprax_type type, int rows, int half, sprax_transpose op)
{
    uint64_t seed = 5;
    triplets entries = {0};
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < half; j++) {
            sprax_scalar value = random_uniform(&seed) + 4 * (i == j);
            if (sprax_type_is_complex(type)) value += random_uniform(&seed) * I;
            for (int c = j; c < 2 * half; c += half)
                triplets_add(&entries, plain ? i : c, plain ? c : i, value);
        }
    return triplets_finish(&entries, type, plain ? rows : 2 * half, plain ? 2 * half : rows, "");
}

static void check_least_squares(const char *method, sprax_type type, int rows, sprax_transpose op)
{
    enum { HALF = 6, COLS = 2 * HALF };
    const double tolerance = 100 * spx_type_epsilon(type);
    sprax_matrix *a = doubled(type, rows, HALF, op), *plain = NULL;
    sprax_vector *b = random_vector(type, rows, 1, 1), *x = random_vector(type, COLS, 1, 2);
    spx_run_outcome outcome;
    assert_ok(run_trial((trial){method, .op = op, .tolerance = tolerance}, a, b, x, &outcome));
    assert_ok(sprax_matrix_copy(a, op, type, NULL, &plain));
    assert_ok(sprax_matrix_apply(plain, SPRAX_NO_TRANSPOSE, -1, x, 1, b));
    sprax_scalar *normal = plain_product(plain, SPRAX_ADJOINT, b, 0, NULL);
    for (int j = 0; j < HALF; j++) {
        assert_near(normal[j], 0, 5 * tolerance);
        assert_near(vector_at(x, j), vector_at(x, j + HALF), tolerance);
    }
    free(normal);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&plain);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
}

TEST(rectangular_systems_get_least_squares_of_minimum_norm)
{
    for (int t = 0; t < COUNT(all_types); t++)
        for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++) {
            for (int rows = 4; rows <= 20; rows += 16) {
                check_least_squares("lsmr", all_types[t], rows, op);
                check_least_squares("cgnr", all_types[t], rows, op);
            }
            check_least_squares("cgne", all_types[t], 4, op);
        }
}

static void stale_number(sprax_iteration *it, const sprax_vector *b)
{
    const sprax_number first = sprax_step_dot(it, b, b);
    for (int i = 0; i < SPRAX_SLOTS; i++) sprax_step_dot(it, b, b);
    sprax_step_advance(it, first, b);
}

static void product_in_place(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_step_copy(it, b, r);
    do sprax_step_multiply(it, r, r);
    while (sprax_iteration_next(it, 1));
}

TEST(misuse_is_refused)
{
    static const sprax_method stale = {"stale", .run = stale_number};
    static const sprax_method in_place = {"in_place", .run = product_in_place};
    sprax_matrix *a = grid_matrix(SPRAX_DOUBLE, 2, 0, 0), *tall = doubled(SPRAX_DOUBLE, 4, 1, 0);
    sprax_vector *b = random_vector(SPRAX_DOUBLE, 4, 1, 1),
                 *x = random_vector(SPRAX_DOUBLE, 4, 1, 1);
    spx_run_outcome outcome;
    assert_ok(sprax_register_method(&stale));
    assert_ok(sprax_register_method(&in_place));
    assert_fails(sprax_register_method(&(sprax_method){.name = "idle"}), SPRAX_ERROR_INPUT, "run");
    static const char *const cases[][3] = {{"stale", NULL, "255 newer"},
                                           {"in_place", NULL, "distinct"},
                                           {"nonesuch", NULL, "bicgstab"},
                                           {"sor", "jacobi", "no preconditioner"}};
    for (int c = 0; c < COUNT(cases); c++)
        assert_fails(
            run_trial((trial){cases[c][0], .preconditioner = cases[c][1]}, a, b, x, &outcome),
            SPRAX_ERROR_INPUT, cases[c][2]);
    assert_fails(run_trial((trial){.method = "cg"}, tall, b, x, &outcome), SPRAX_ERROR_INPUT,
                 "square");
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&tall);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
}

RUN_TESTS(cmocka_unit_test(every_method_passes_the_generic_checks),
          cmocka_unit_test(methods_that_are_equal_in_theory_keep_pace),
          cmocka_unit_test(minres_and_cocg_solve_indefinite_systems),
          cmocka_unit_test(threads_give_the_same_bits_each_time),
          cmocka_unit_test(rectangular_systems_get_least_squares_of_minimum_norm),
          cmocka_unit_test(misuse_is_refused))
