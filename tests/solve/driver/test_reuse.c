/* One solver, many solves: guesses, columns, transposes, monitors and updates. */
#include "support/solving.h"

#include <string.h>

static const char *const routes[] = {"", "direct=off", "preconditioner=ilu",
                                     "method=bicgstab preconditioner=none"};

static sprax_result solve(sprax_solver *solver, const test_system *s, sprax_request request)
{
    sprax_result result;
    assert_ok(sprax_solver_solve(solver, s->b, &request, s->x, &result));
    if (result.converged) assert_true(true_residual(s->a, request.op, s->x, s->b) <= 1e-8);
    return result;
}

TEST(a_good_guess_takes_no_iterations_and_a_zero_b_gives_zero)
{
    for (int r = 0; r < COUNT(routes); r++) {
        test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 30, 0, 0.2), false);
        sprax_solver *solver = solver_with(s.a, routes[r]);
        assert_true(solve(solver, &s, (sprax_request){0}).iterations > 0);
        assert_int_equal(solve(solver, &s, (sprax_request){.use_guess = true}).iterations, 0);
        assert_ok(sprax_vector_assign(1e12, s.x, s.x));
        assert_true(solve(solver, &s, (sprax_request){.use_guess = true}).converged);
        assert_ok(sprax_vector_fill(0, s.b));
        assert_true(solve(solver, &s, (sprax_request){.use_guess = true}).converged);
        assert_near(vector_at(s.x, 7), 0, 0);
        sprax_solver_destroy(&solver);
        system_free(&s);
    }
}

TEST(one_set_up_serves_columns_complex_values_and_transposes)
{
    for (int r = 0; r < COUNT(routes); r++)
        for (int complex_a = 0; complex_a <= 1; complex_a++) {
            const sprax_type type = SPRAX_COMPLEX_DOUBLE;
            test_system s = {complex_a ? grid_matrix(type, 26, 0.1 * I, 0.2)
                                       : grid_matrix(SPRAX_DOUBLE, 26, 0, 0.2),
                             random_vector(type, 676, 2, 1), random_vector(type, 676, 2, 2)};
            sprax_solver *solver = solver_with(s.a, routes[r]);
            assert_ok(sprax_solver_set_up(solver));
            for (sprax_transpose op = SPRAX_NO_TRANSPOSE; op <= SPRAX_ADJOINT; op++)
                assert_true(solve(solver, &s, (sprax_request){.op = op}).converged);
            sprax_solver_destroy(&solver);
            system_free(&s);
        }
}

typedef struct {
    const test_system *system;
    int64_t calls, cancel_at;
} onlooker;

static bool look_on(void *data, const sprax_progress *progress)
{
    onlooker *own = data;
    const test_system *s = own->system;
    sprax_vector *x = NULL;
    assert_int_equal(progress->iteration, ++own->calls);
    assert_ok(sprax_vector_clone(s->b, &x));
    assert_ok(progress->solution(progress, x));
    assert_near(progress->residual, true_residual(s->a, SPRAX_NO_TRANSPOSE, x, s->b), 1e-10);
    sprax_vector_destroy(&x);
    return own->calls != own->cancel_at;
}

TEST(a_monitor_sees_each_iterate_and_may_cancel)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 10, 0, 0.2), false);
    sprax_solver *solver = solver_with(s.a, "method=gmres preconditioner=jacobi restart=8");
    onlooker own = {&s, 0, 5};
    const sprax_request request = {.monitor = look_on, .monitor_data = &own};
    sprax_result result = solve(solver, &s, request);
    assert_true(result.reason == SPRAX_REASON_CANCELLED && result.iterations == 5);
    own = (onlooker){&s, 0, -1};
    result = solve(solver, &s, request);
    int64_t count = 0;
    const double *history = sprax_solver_history(solver, &count);
    assert_true(result.converged && own.calls == result.iterations && count == own.calls + 1);
    assert_true(history[0] == 1 && history[count - 1] <= 1e-8);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

TEST(an_interrupt_at_any_point_leaves_the_solver_usable)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 30, 0, 0), false);
    sprax_status status = SPRAX_ERROR_INTERRUPTED;
    int rounds = 0;
    for (; status == SPRAX_ERROR_INTERRUPTED; rounds++) {
        sprax_solver *solver = solver_with(s.a, "direct=off");
        sprax_result result;
        interrupt_after(3 * rounds);
        status = sprax_solver_solve(solver, s.b, NULL, s.x, &result);
        interrupt_never();
        assert_int_equal(result.converged, status == SPRAX_OK);
        assert_true(solve(solver, &s, (sprax_request){0}).converged);
        sprax_solver_destroy(&solver);
    }
    assert_true(status == SPRAX_OK && rounds > 2);
    system_free(&s);
}

/* Moves the system to `next`: by another handle, or in place. */
static void move_to(sprax_matrix *next, bool in_place, sprax_solver *solver, test_system *s)
{
    sprax_arrays arrays;
    assert_ok(sprax_matrix_arrays(next, &arrays));
    assert_ok(in_place ? sprax_matrix_update(s->a, &arrays, SPRAX_COPY)
                       : sprax_solver_update(solver, next));
    sprax_matrix *kept = in_place ? s->a : next, *dropped = in_place ? next : s->a;
    s->a = dropped;
    system_free(s);
    *s = system_of(kept, false);
}

TEST(updates_of_values_symmetry_pattern_and_size_are_all_followed)
{
    for (int r = 0; r < COUNT(routes); r++)
        for (int in_place = 0; in_place <= 1; in_place++) {
            sprax_matrix *later[] = {
                grid_matrix(SPRAX_DOUBLE, 30, 0.001, 0), grid_matrix(SPRAX_DOUBLE, 30, 0.002, 0),
                grid_matrix(SPRAX_DOUBLE, 30, 50, 0),    floating_grid(30, 1),
                grid_matrix(SPRAX_DOUBLE, 30, 0, 0.4),   grid_matrix(SPRAX_DOUBLE, 9, 0, 0)};
            test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 30, 0, 0), false);
            sprax_solver *solver = solver_with(s.a, routes[r]);
            assert_true(solve(solver, &s, (sprax_request){0}).converged);
            for (int i = 0; i < COUNT(later); i++) {
                move_to(later[i], in_place, solver, &s);
                assert_true(solve(solver, &s, (sprax_request){0}).converged);
                if (r == 2 && i == 1) assert_explains(solver, "the preconditioner were kept");
                if (r == 3 && i == 1) assert_explains(solver, "the route and the order were kept.");
                if (r == 0 && i == 1) assert_explains(solver, "the preconditioner refreshed");
            }
            assert_explains(solver, "built afresh");
            sprax_solver_destroy(&solver);
            system_free(&s);
        }
}

TEST(a_kept_preconditioner_is_refreshed_when_it_stops_serving)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 40, 100, 0), false);
    sprax_solver *solver = solver_with(s.a, "method=cg preconditioner=ic");
    assert_true(solve(solver, &s, (sprax_request){0}).converged);
    move_to(grid_matrix(SPRAX_DOUBLE, 40, 0, 0), false, solver, &s);
    assert_true(solve(solver, &s, (sprax_request){0}).converged);
    assert_explains(solver, "no longer serves");
    sprax_solver_destroy(&solver);
    system_free(&s);
}

static sprax_status solve_update_and_explain(void *data)
{
    const test_system *s = data;
    sprax_options *options = NULL;
    sprax_solver *solver = NULL;
    sprax_result result;
    char *text = NULL;
    sprax_status status = sprax_options_create(NULL, &options);
    if (status == SPRAX_OK) status = sprax_options_set(options, "preconditioner", "jacobi");
    if (status == SPRAX_OK) status = sprax_solver_create(s->a, options, &solver);
    for (int round = 0; round < 2 && status == SPRAX_OK; round++) {
        status = sprax_solver_solve(solver, s->b, &(sprax_request){.op = round}, s->x, &result);
        if (status == SPRAX_OK) assert_true(result.converged);
        if (status == SPRAX_OK) status = sprax_solver_update(solver, s->a);
    }
    if (status == SPRAX_OK) status = sprax_solver_explain(solver, SPRAX_AS_JSON, &text);
    sprax_text_destroy(&text);
    sprax_solver_destroy(&solver);
    sprax_options_destroy(&options);
    return status;
}

TEST(every_allocation_may_fail)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 4, 0, 0.2), false);
    fail_each_allocation(solve_update_and_explain, &s);
    system_free(&s);
}

static sprax_status solve_in_parts(void *data)
{
    const test_system *s = data;
    sprax_solver *solver = NULL;
    sprax_result result;
    sprax_status status = sprax_solver_create(s->a, NULL, &solver);
    if (status == SPRAX_OK) status = sprax_solver_solve(solver, s->b, NULL, s->x, &result);
    if (status == SPRAX_OK) assert_non_null(strstr(result.message, "2 disconnected parts"));
    sprax_solver_destroy(&solver);
    return status;
}

TEST(every_allocation_may_fail_in_finding_floating_parts)
{
    triplets entries = {0};
    for (int i = 0; i < 4; i++) {
        triplets_add(&entries, i, i, 1);
        triplets_add(&entries, i, i ^ 1, -1);
    }
    test_system s = system_of(triplets_finish(&entries, SPRAX_DOUBLE, 4, 4, NULL), false);
    fail_each_allocation(solve_in_parts, &s);
    system_free(&s);
}

TEST(a_guess_loses_its_share_of_a_declared_null_space)
{
    test_system s = system_of(floating_grid(6, 0), true);
    sprax_solver *solver = solver_with(s.a, "null_space=constant");
    assert_true(solve(solver, &s, (sprax_request){0}).converged);
    const sprax_scalar first = vector_at(s.x, 0);
    for (int i = 0; i < 36; i++) vector_set(s.x, i, vector_at(s.x, i) + 5);
    assert_int_equal(solve(solver, &s, (sprax_request){.use_guess = true}).iterations, 0);
    assert_near(vector_at(s.x, 0), first, 1e-12);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

/* A cyclic shift whose values span `decades`; its first row is empty if `singular`. */
static sprax_matrix *graded_shift(double decades, bool singular)
{
    enum { N = 300 };
    triplets entries = {0};
    for (int i = singular; i < N; i++) {
        triplets_add(&entries, i, (i + 1) % N, pow(10, -decades * i / N));
        triplets_add(&entries, i, (i + 2) % N, pow(10, -decades * i / N) / 2);
    }
    return triplets_finish(&entries, SPRAX_DOUBLE, N, N, NULL);
}

static bool before_last_resort(void *data, const sprax_progress *progress)
{
    (void)data;
    return strcmp(progress->method, "lsmr") != 0;
}

TEST(routes_that_an_earlier_solve_passed_are_tried_before_giving_up)
{
    test_system s = system_of(graded_shift(0, true), false);
    sprax_solver *solver = solver_with(s.a, "");
    const sprax_request to_the_last = {.monitor = before_last_resort};
    assert_int_equal(solve(solver, &s, to_the_last).reason, SPRAX_REASON_CANCELLED);
    move_to(graded_shift(30, false), false, solver, &s);
    assert_ok(sprax_vector_fill(1, s.x));
    assert_ok(sprax_matrix_multiply(s.a, s.x, s.b));
    assert_true(solve(solver, &s, (sprax_request){0}).converged);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

TEST(new_columns_in_the_same_borrowed_arrays_are_a_new_pattern)
{
    enum { N = 500 };
    static int32_t start[N + 1], col[2 * N];
    static double value[2 * N];
    const sprax_arrays arrays = {SPRAX_CSR,   SPRAX_DOUBLE, N,     N,   2 * (int64_t)N,
                                 SPRAX_INT32, SPRAX_INT32,  start, col, value};
    for (int in_place = 0; in_place <= 1; in_place++) {
        test_system s = {NULL, random_vector(SPRAX_DOUBLE, N, 1, 1),
                         random_vector(SPRAX_DOUBLE, N, 1, 2)};
        sprax_solver *solver = NULL;
        static const int steps[] = {1, 1, 170};
        for (int round = 0; round < COUNT(steps); round++) {
            for (int i = 0, k = 0; i < N; i++, k += 2) {
                const int other = (i + steps[round]) % N, diagonal = k + (other < i);
                start[i + 1] = k + 2;
                col[diagonal] = i;
                col[diagonal ^ 1] = other;
                value[diagonal] = 2 + round;
                value[diagonal ^ 1] = -1;
            }
            if (!in_place) sprax_matrix_destroy(&s.a);
            assert_ok(s.a ? sprax_matrix_update(s.a, &arrays, SPRAX_BORROW)
                          : sprax_matrix_from_arrays(&arrays, SPRAX_BORROW, NULL, &s.a));
            if (!solver) solver = solver_with(s.a, "method=direct");
            assert_ok(sprax_solver_update(solver, s.a));
            assert_true(solve(solver, &s, (sprax_request){0}).converged);
            if (round > 0)
                assert_explains(solver, round == 1 ? "analysis were kept" : "pattern changed");
        }
        sprax_solver_destroy(&solver);
        system_free(&s);
    }
}

static bool try_to_update(void *a, const sprax_progress *progress)
{
    sprax_arrays arrays;
    (void)progress;
    assert_ok(sprax_matrix_arrays(a, &arrays));
    assert_fails(sprax_matrix_update(a, &arrays, SPRAX_COPY), SPRAX_ERROR_CONFLICT, "a solver");
    return true;
}

TEST(a_matrix_cannot_be_updated_under_a_running_solve)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 6, 0, 0), false);
    sprax_solver *solver = solver_with(s.a, "method=cg preconditioner=none");
    const sprax_request meddling = {.monitor = try_to_update, .monitor_data = s.a};
    assert_true(solve(solver, &s, meddling).converged);
    move_to(grid_matrix(SPRAX_DOUBLE, 6, 1, 0), true, solver, &s);
    assert_true(solve(solver, &s, meddling).converged);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

RUN_TESTS(cmocka_unit_test(a_good_guess_takes_no_iterations_and_a_zero_b_gives_zero),
          cmocka_unit_test(one_set_up_serves_columns_complex_values_and_transposes),
          cmocka_unit_test(a_monitor_sees_each_iterate_and_may_cancel),
          cmocka_unit_test(an_interrupt_at_any_point_leaves_the_solver_usable),
          cmocka_unit_test(updates_of_values_symmetry_pattern_and_size_are_all_followed),
          cmocka_unit_test(a_kept_preconditioner_is_refreshed_when_it_stops_serving),
          cmocka_unit_test(every_allocation_may_fail),
          cmocka_unit_test(every_allocation_may_fail_in_finding_floating_parts),
          cmocka_unit_test(a_guess_loses_its_share_of_a_declared_null_space),
          cmocka_unit_test(routes_that_an_earlier_solve_passed_are_tried_before_giving_up),
          cmocka_unit_test(new_columns_in_the_same_borrowed_arrays_are_a_new_pattern),
          cmocka_unit_test(a_matrix_cannot_be_updated_under_a_running_solve))
