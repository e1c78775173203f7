/* Several right-hand sides, in turn and together, and complex ones for a real matrix. */
#include "solve/driver/solver.h"
#include "support/solving.h"

static test_system with_columns(sprax_matrix *a, sprax_type type, int64_t columns)
{
    const int64_t n = sprax_matrix_rows(a);
    return (test_system){a, random_vector(type, n, columns, 1), random_vector(type, n, columns, 2)};
}

static void scale_column(sprax_scalar factor, const sprax_vector *x, int64_t j)
{
    sprax_vector column = spx_vector_columns(x, j, 1);
    assert_ok(sprax_vector_assign(factor, &column, &column));
}

static int64_t width_of(const sprax_solver *solver, const test_system *s, sprax_transpose op)
{
    const spx_column column = {
        .b = s->b, .request = &(sprax_request){.op = op}, .rtol = 1e-8, .max_iterations = -1};
    return spx_together_width(solver, &column, INT32_MAX);
}

/* The history is the last column's. It has one entry if that column came out of a batch solved. */
static void assert_solved_together(sprax_solver *solver, const test_system *s, sprax_transpose op)
{
    sprax_result result;
    int64_t history = 0;
    assert_ok(sprax_solver_solve(solver, s->b, &(sprax_request){.op = op}, s->x, &result));
    assert_true(result.converged && width_of(solver, s, op) > 1);
    assert_true(true_residual(s->a, op, s->x, s->b) <= 1e-8);
    sprax_solver_history(solver, &history);
    assert_int_equal(history, 1);
}

TEST(factors_solve_columns_of_any_scale_together)
{
    for (int is_complex = 0; is_complex <= 1; is_complex++) {
        const sprax_type type = is_complex ? SPRAX_COMPLEX_DOUBLE : SPRAX_DOUBLE;
        test_system s = with_columns(grid_matrix(type, 12, is_complex * I, 0.2), type, 40);
        sprax_solver *solver = solver_with(s.a, "method=direct");
        scale_column(1e200, s.b, 3);
        scale_column(0, s.b, 4);
        scale_column(1e-200, s.b, 39);
        for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
            assert_solved_together(solver, &s, op);
        assert_near(vector_at(s.x, 4 * 144 + 7), 0, 0);
        sprax_solver_destroy(&solver);
        system_free(&s);
    }
}

/* Dominant, and large enough with its long rows for the matrix to be most of the traffic. */
static sprax_matrix *wide_band(void)
{
    enum { ROWS = 6000, REACH = 125 };
    triplets entries = {0};
    uint64_t seed = 5;
    for (int64_t i = 0; i < ROWS; i++)
        for (int64_t j = i > REACH ? i - REACH : 0; j <= i + REACH && j < ROWS; j++)
            triplets_add(&entries, i, j, i == j ? REACH + i : random_uniform(&seed));
    return triplets_finish(&entries, SPRAX_DOUBLE, ROWS, ROWS, "format=csr");
}

TEST(light_iterations_solve_columns_together)
{
    test_system s = with_columns(wide_band(), SPRAX_DOUBLE, 4);
    scale_column(0, s.b, 1);
    scale_column(1e-200, s.b, 3);
    for (int r = 0; r < 2; r++) {
        sprax_solver *solver = solver_with(s.a, r ? "method=gmres preconditioner=jacobi"
                                                  : "method=bicgstab preconditioner=jacobi");
        assert_solved_together(solver, &s, SPRAX_NO_TRANSPOSE);
        sprax_solver_destroy(&solver);
    }
    system_free(&s);
}

TEST(a_column_out_of_range_spoils_no_other_and_is_no_worse_than_zero)
{
    test_system s = with_columns(floating_grid(12, 0), SPRAX_DOUBLE, 4);
    sprax_vector x = spx_vector_columns(s.x, 0, 3), b = spx_vector_columns(s.b, 0, 3);
    assert_ok(sprax_matrix_multiply(s.a, &x, &b));
    const sprax_result result = solve_with(&s, "");
    assert_int_equal(result.reason, SPRAX_REASON_SINGULAR);
    assert_true(result.residual < 1);
    assert_true(true_residual(s.a, SPRAX_NO_TRANSPOSE, &x, &b) <= 1e-8);
    system_free(&s);
}

static sprax_status solve_directly(void *data)
{
    const test_system *s = data;
    sprax_result result;
    return sprax_solve(s->a, s->b, NULL, s->x, &result);
}

TEST(every_allocation_may_fail)
{
    test_system s = with_columns(grid_matrix(SPRAX_DOUBLE, 3, 0, 0.2), SPRAX_DOUBLE, 3);
    fail_each_allocation(solve_directly, &s);
    system_free(&s);
}

static bool cancel(void *calls, const sprax_progress *progress)
{
    (void)progress;
    ++*(int *)calls;
    return false;
}

TEST(cancelling_ends_all_columns_and_parts_with_the_true_residual)
{
    static const char *const routes[] = {"method=direct", "method=cg preconditioner=ic"};
    for (int r = 0; r < COUNT(routes); r++)
        for (int parts = 0; parts <= 1; parts++) {
            test_system s =
                with_columns(grid_matrix(SPRAX_DOUBLE, 12, 4, 0),
                             parts ? SPRAX_COMPLEX_DOUBLE : SPRAX_DOUBLE, 3 - 2 * parts);
            sprax_solver *solver = solver_with(s.a, routes[r]);
            sprax_result result;
            int calls = 0;
            const sprax_request request = {.monitor = cancel, .monitor_data = &calls};
            assert_ok(sprax_solver_solve(solver, s.b, &request, s.x, &result));
            assert_int_equal(calls, 1);
            assert_int_equal(result.reason, SPRAX_REASON_CANCELLED);
            assert_near(result.residual, true_residual(s.a, SPRAX_NO_TRANSPOSE, s.x, s.b), 1e-12);
            sprax_solver_destroy(&solver);
            system_free(&s);
        }
}

TEST(a_penalty_in_the_real_part_does_not_hide_the_imaginary_part)
{
    test_system s = with_columns(floating_grid(6, 1e30), SPRAX_COMPLEX_DOUBLE, 1);
    sprax_vector *exact = random_vector(SPRAX_COMPLEX_DOUBLE, 36, 1, 3);
    vector_set(exact, 0, 1);
    assert_ok(sprax_matrix_multiply(s.a, exact, s.b));
    assert_true(solve_with(&s, "").converged);
    for (int i = 0; i < 36; i++) assert_near(vector_at(s.x, i), vector_at(exact, i), 1e-6);
    sprax_vector_destroy(&exact);
    system_free(&s);
}

TEST(an_absolute_criterion_holds_for_both_parts_at_once)
{
    test_system s = with_columns(grid_matrix(SPRAX_DOUBLE, 8, 0, 0), SPRAX_COMPLEX_DOUBLE, 1);
    long double size = 0;
    assert_ok(sprax_vector_norm(s.b, SPRAX_NORM_2, &size));
    const sprax_result result = solve_with(&s, "method=jacobi stop=absolute(1e-3)");
    assert_true(result.converged && result.residual * size <= 1e-3);
    system_free(&s);
}

RUN_TESTS(cmocka_unit_test(factors_solve_columns_of_any_scale_together),
          cmocka_unit_test(light_iterations_solve_columns_together),
          cmocka_unit_test(a_column_out_of_range_spoils_no_other_and_is_no_worse_than_zero),
          cmocka_unit_test(every_allocation_may_fail),
          cmocka_unit_test(cancelling_ends_all_columns_and_parts_with_the_true_residual),
          cmocka_unit_test(a_penalty_in_the_real_part_does_not_hide_the_imaginary_part),
          cmocka_unit_test(an_absolute_criterion_holds_for_both_parts_at_once))
