/* What "converged" means, and the reasons given when a solve has not. */
#include "solve/driver/pace.h"
#include "support/solving.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const routes[] = {"", "direct=off", "method=cg preconditioner=none",
                                     "method=gmres preconditioner=jacobi"};

TEST(each_type_reaches_its_default_tolerance)
{
    for (int t = 0; t < COUNT(all_types); t++)
        for (int r = 0; r < COUNT(routes); r++) {
            test_system s = system_of(grid_matrix(all_types[t], 12, 0, 0), false);
            const sprax_result result = solve_with(&s, routes[r]);
            assert_true(result.converged);
            assert_true(result.residual <= (t % 3 == 0 ? 1e-5 : 1e-8));
            system_free(&s);
        }
}

TEST(long_double_goes_past_double)
{
    test_system s = system_of(grid_matrix(SPRAX_LONG_DOUBLE, 8, 1, 0.3), false);
    assert_true(solve_with(&s, "rtol=2e-18").converged);
    assert_true(true_residual(s.a, SPRAX_NO_TRANSPOSE, s.x, s.b) <= 2e-18);
    system_free(&s);
}

/* The grid's matrix with row i multiplied by row_scale(i), and `penalty` on the first diagonals. */
static sprax_matrix *scaled_grid(double even, double odd, double penalty, double wind)
{
    enum { SIDE = 30 };
    sprax_matrix *grid = grid_matrix(SPRAX_DOUBLE, SIDE, 0, wind);
    triplets entries = {0};
    sprax_arrays m;
    assert_ok(sprax_matrix_arrays(grid, &m));
    for (int64_t i = 0; i < m.rows; i++) {
        for (int64_t k = ((const int64_t *)m.row)[i]; k < ((const int64_t *)m.row)[i + 1]; k++)
            triplets_add(&entries, i, ((const int32_t *)m.col)[k],
                         ((const double *)m.value)[k] * (i % 2 ? odd : even));
        if (i < SIDE) triplets_add(&entries, i, i, penalty);
    }
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, m.rows, m.cols, NULL);
    sprax_matrix_destroy(&grid);
    return a;
}

/* system_of makes a consistent b from this vector. */
static long double error_of(const test_system *s)
{
    sprax_vector *error = random_vector(SPRAX_DOUBLE, sprax_vector_rows(s->x), 1, 12);
    long double size = 0;
    assert_ok(sprax_vector_add(-1, s->x, 1, error));
    assert_ok(sprax_vector_norm(error, SPRAX_NORM_MAX, &size));
    sprax_vector_destroy(&error);
    return size;
}

TEST(any_scale_of_the_whole_or_of_some_rows_gives_the_right_x)
{
    static const double cases[][4] = {{1e170, 1e170, 0, 0.3},
                                      {1e-170, 1e-170, 0, 0},
                                      {1, 1e-15, 0, 0.3},
                                      {1, 1, 1e30, 0},
                                      {1, 1, 1e30, 0.3}};
    for (int c = 0; c < COUNT(cases); c++)
        for (int r = 0; r < COUNT(routes); r++) {
            const double *p = cases[c];
            test_system s = system_of(scaled_grid(p[0], p[1], p[2], p[3]), true);
            const bool converged = solve_with(&s, routes[r]).converged;
            assert_true(converged || r == 2); /* CG needs symmetry, and here a preconditioner */
            assert_true(!converged || error_of(&s) < 1e-4);
            system_free(&s);
        }
}

TEST(a_limit_is_reported_with_the_true_residual)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 40, 0, 0), false);
    for (int limit = 0; limit <= 3; limit += 3) {
        const sprax_result result =
            solve_with(&s, limit ? "method=gmres preconditioner=none restart=2 max_iterations=3"
                                 : "max_iterations=0");
        assert_false(result.converged);
        assert_int_equal(result.reason, SPRAX_REASON_MAX_ITERATIONS);
        assert_int_equal(result.iterations, limit);
        assert_non_null(strstr(result.message, "Raise max_iterations"));
    }
    system_free(&s);
}

TEST(with_no_tolerance_it_runs_the_count_exactly)
{
    for (int t = SPRAX_FLOAT; t <= SPRAX_DOUBLE; t++) {
        test_system s = system_of(grid_matrix(all_types[t], 12, 1, 0), false);
        const sprax_result result =
            solve_with(&s, "method=cg preconditioner=none rtol=0 max_iterations=1000");
        assert_int_equal(result.iterations, 1000);
        assert_true(result.residual < (t == SPRAX_FLOAT ? 1e-6 : 1e-14));
        system_free(&s);
    }
}

TEST(a_tolerance_below_rounding_stops_promptly_and_says_so)
{
    test_system tight = system_of(grid_matrix(SPRAX_DOUBLE, 20, 0, 0), false);
    test_system barely = system_of(floating_grid(20, 1e-11), false);
    for (int r = 0; r < COUNT(routes); r++) {
        char settings[80];
        (void)snprintf(settings, sizeof settings, "%s rtol=1e-20", routes[r]);
        const sprax_result result = solve_with(&tight, settings);
        assert_int_equal(result.reason, SPRAX_REASON_ROUNDING);
        assert_true(result.residual < 1e-14 && result.iterations < 1000);
    }
    assert_int_equal(solve_with(&barely, "").reason, SPRAX_REASON_ROUNDING);
    system_free(&tight);
    system_free(&barely);
}

TEST(singular_systems_solve_if_consistent_and_else_name_the_cause)
{
    for (int r = 0; r < 3; r++) {
        test_system consistent = system_of(floating_grid(20, 0), true);
        test_system inconsistent = system_of(floating_grid(20, 0), false);
        assert_true(solve_with(&consistent, routes[r]).converged);
        sprax_result result = solve_with(&inconsistent, routes[r]);
        assert_int_equal(result.reason, SPRAX_REASON_SINGULAR);
        assert_non_null(strstr(result.message, "null_space=constant"));

        const double least = result.residual;
        result = solve_with(&inconsistent, "null_space=constant");
        assert_true(result.converged);
        assert_near(result.projected, least, 1e-8);
        sprax_scalar sum = 0;
        for (int i = 0; i < 400; i++) sum += vector_at(inconsistent.x, i);
        assert_near(sum, 0, 1e-9);
        system_free(&consistent);
        system_free(&inconsistent);
    }
}

TEST(an_empty_row_that_b_does_not_share_is_singular)
{
    for (int r = 0; r < 2; r++) {
        triplets entries = {0};
        for (int i = 0; i < 9; i++) triplets_add(&entries, i, (i + 1) % 10, i + 1);
        test_system s = system_of(triplets_finish(&entries, SPRAX_DOUBLE, 10, 10, NULL), false);
        assert_int_equal(solve_with(&s, routes[r]).reason, SPRAX_REASON_SINGULAR);
        system_free(&s);
    }
}

static long double adjoint_norm(const sprax_matrix *a, const sprax_vector *r)
{
    sprax_scalar *product = plain_product(a, SPRAX_ADJOINT, r, 0, NULL);
    long double norm = 0;
    for (int64_t i = 0; i < sprax_matrix_cols(a); i++) norm = hypotl(norm, cabsl(product[i]));
    free(product);
    return norm;
}

TEST(rectangular_systems_get_least_squares_and_least_norm)
{
    for (int r = 0; r < 2; r++) {
        test_system tall =
            system_of(random_matrix(SPRAX_COMPLEX_DOUBLE, 90, 30, 8, 1, NULL), false);
        assert_true(solve_with(&tall, routes[r]).converged);
        const long double size = adjoint_norm(tall.a, tall.b);
        assert_ok(sprax_matrix_apply(tall.a, SPRAX_NO_TRANSPOSE, -1, tall.x, 1, tall.b));
        assert_true(adjoint_norm(tall.a, tall.b) <= 1e-8 * size);
        system_free(&tall);

        triplets entries = {0};
        triplets_add(&entries, 0, 0, 3);
        triplets_add(&entries, 0, 2, 4);
        test_system wide = system_of(triplets_finish(&entries, SPRAX_DOUBLE, 1, 3, NULL), false);
        vector_set(wide.b, 0, 25);
        assert_true(solve_with(&wide, routes[r]).converged);
        assert_near(vector_at(wide.x, 0), 3, 1e-12);
        assert_near(vector_at(wide.x, 1), 0, 1e-12);
        assert_near(vector_at(wide.x, 2), 4, 1e-12);
        system_free(&wide);
    }
}

TEST(a_criterion_replaces_the_tolerance_and_is_named)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 20, 0, 0), false);
    sprax_result result = solve_with(&s, "method=cg preconditioner=none stop=relative(1e-3)");
    assert_true(result.converged && result.reason == SPRAX_REASON_CRITERION);
    assert_true(result.residual < 1e-3 && result.residual > 1e-4);
    assert_non_null(strstr(result.message, "relative"));
    result = solve_with(&s, "method=gmres preconditioner=none stop='count(7) or relative(1e-9)'");
    assert_true(result.iterations == 7 && !result.converged);
    system_free(&s);
}

static bool is_within_reason(void *data, const sprax_progress *progress)
{
    (void)data;
    return progress->iteration < 50000;
}

TEST(a_criterion_that_is_never_met_still_ends)
{
    static const char *const endless[] = {
        "method=jacobi stop=relative(1e-30)", "method=jacobi rtol=0",
        "method=jacobi stop='absolute(0) or time(1000)'",
        "method=richardson preconditioner=none damping=0 stop=relative(1e-8)"};
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 6, 0.3, 0), false);
    for (int r = 0; r < COUNT(endless); r++) {
        sprax_solver *solver = solver_with(s.a, endless[r]);
        sprax_result result;
        assert_ok(sprax_solver_solve(solver, s.b, &(sprax_request){.monitor = is_within_reason},
                                     s.x, &result));
        assert_int_equal(result.reason, r < 3 ? SPRAX_REASON_ROUNDING : SPRAX_REASON_STAGNATED);
        sprax_solver_destroy(&solver);
    }
    system_free(&s);
}

TEST(a_count_is_run_in_full_past_rounding)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 12, 1, 0), false);
    for (int r = 0; r < 2; r++) {
        const sprax_result result =
            solve_with(&s, r ? "method=jacobi stop=count(1000)"
                             : "method=cg preconditioner=none stop=count(1000)");
        assert_true(result.reason == SPRAX_REASON_CRITERION && result.iterations == 1000);
    }
    system_free(&s);
}

TEST(a_criterion_that_is_not_met_leaves_the_best_x)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 6, 0, 0), false);
    const sprax_result result = solve_with(&s, "method=jacobi damping=3 stop=divergence(100)");
    assert_true(!result.converged && result.reason == SPRAX_REASON_CRITERION);
    assert_true(result.residual <= 1);
    const char *limited = "method=jacobi damping=3 max_iterations=5 stop=relative(1e-6)";
    assert_true(solve_with(&s, limited).residual <= 1);
    system_free(&s);
}

TEST(an_estimate_that_creeps_down_for_ever_is_checked)
{
    for (int creeping = 0; creeping <= 1; creeping++) {
        spx_pace pace = {.target = 1e-8, .plateau = 200};
        spx_halt halt = SPX_GO_ON;
        for (int k = 1; halt == SPX_GO_ON && k < 100000; k++)
            halt = spx_pace_step(&pace, creeping ? 1 / sqrt(k) : exp(-6e-4 * k));
        assert_int_equal(halt, creeping ? SPX_FLOOR : SPX_REACHED);
    }
}

TEST(a_criterion_does_not_hold_the_solve_to_a_slow_route)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 130, -0.5, 0), false);
    const sprax_result result = solve_with(&s, "stop=relative(1e-8)");
    assert_true(result.converged && result.iterations < 200);
    system_free(&s);
}

TEST(least_squares_takes_a_preconditioner_for_the_unknowns)
{
    test_system s = system_of(random_matrix(SPRAX_DOUBLE, 90, 25, 8, 1, NULL), false);
    sprax_matrix *m = grid_matrix(SPRAX_DOUBLE, 5, 10, 0);
    sprax_solver *solver = solver_with(s.a, "");
    sprax_result result;
    assert_ok(sprax_solver_set_preconditioner(solver, m));
    assert_ok(sprax_solver_solve(solver, s.b, NULL, s.x, &result));
    assert_true(result.converged);
    assert_fails(
        sprax_solver_solve(solver, s.x, &(sprax_request){.op = SPRAX_ADJOINT}, s.b, &result),
        SPRAX_ERROR_INPUT, "least norm");
    sprax_solver_destroy(&solver);
    assert_ok(sprax_vector_fill(1, s.b));
    solver = solver_with(s.a, "preconditioner=solver");
    assert_fails(sprax_solver_solve(solver, s.b, NULL, s.x, &result), SPRAX_ERROR_INPUT,
                 "must be 25 x 25");
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&m);
    system_free(&s);
}

RUN_TESTS(cmocka_unit_test(each_type_reaches_its_default_tolerance),
          cmocka_unit_test(long_double_goes_past_double),
          cmocka_unit_test(any_scale_of_the_whole_or_of_some_rows_gives_the_right_x),
          cmocka_unit_test(a_limit_is_reported_with_the_true_residual),
          cmocka_unit_test(with_no_tolerance_it_runs_the_count_exactly),
          cmocka_unit_test(a_tolerance_below_rounding_stops_promptly_and_says_so),
          cmocka_unit_test(singular_systems_solve_if_consistent_and_else_name_the_cause),
          cmocka_unit_test(an_empty_row_that_b_does_not_share_is_singular),
          cmocka_unit_test(rectangular_systems_get_least_squares_and_least_norm),
          cmocka_unit_test(a_criterion_replaces_the_tolerance_and_is_named),
          cmocka_unit_test(a_criterion_that_is_never_met_still_ends),
          cmocka_unit_test(a_count_is_run_in_full_past_rounding),
          cmocka_unit_test(a_criterion_that_is_not_met_leaves_the_best_x),
          cmocka_unit_test(an_estimate_that_creeps_down_for_ever_is_checked),
          cmocka_unit_test(a_criterion_does_not_hold_the_solve_to_a_slow_route),
          cmocka_unit_test(least_squares_takes_a_preconditioner_for_the_unknowns))
