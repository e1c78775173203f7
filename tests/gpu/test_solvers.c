/* The same solvers on a real device: OpenCL, or the one that SPRAX_TEST_DEVICE names. */
#include "gpu/device.h"
#include "support/method_check.h"
#include "support/solving.h"

#include <pthread.h>
#include <stdio.h>

static int make_the_device_the_default(void **state)
{
    char settings[64];
    (void)state;
    snprintf(settings, sizeof settings, "device=%s", sprax_context_name(device()));
    return setenv("SPRAX_OPTIONS", settings, true);
}

TEST(every_method_passes_the_generic_checks)
{
    const sprax_method *method = NULL;
    for (int i = 0; (method = spx_registry_at(spx_methods(), i)); i++) {
        const int64_t before = sprax_context_traffic(device()).kernels;
        check_method(method->name);
        assert_true(sprax_context_traffic(device()).kernels > before + 1000);
    }
}

TEST(preconditioners_pass_the_generic_checks)
{
    static const char *const names[] = {"jacobi", "chebyshev", "amg", "ilu"};
    for (int i = 0; i < COUNT(names); i++) check_preconditioner(names[i]);
}

enum { STEADY_FROM = 16, STEADY_TO = 24 };

static bool count_steady(void *data, const sprax_progress *progress)
{
    sprax_traffic *seen = data;
    if (progress->iteration == STEADY_FROM) seen[0] = sprax_context_traffic(device());
    if (progress->iteration == STEADY_TO) seen[1] = sprax_context_traffic(device());
    return true;
}

/* `checks` is how often an iteration looks at its residual. */
static void check_steady(const char *settings, sprax_scalar wind, int checks)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 40, 0, wind), false);
    sprax_solver *solver = solver_with(s.a, settings);
    sprax_options *limits = options_of("rtol=0 max_iterations=%d", STEADY_TO + 1);
    sprax_traffic seen[2] = {0};
    sprax_result result;
    const sprax_request request = {
        .options = limits, .monitor = count_steady, .monitor_data = seen};
    assert_ok(sprax_solver_solve(solver, s.b, &request, s.x, &result));
    const int64_t downloads = (int64_t)checks * (STEADY_TO - STEADY_FROM);
    assert_int_equal(seen[1].uploads, seen[0].uploads);
    assert_int_equal(seen[1].downloads - seen[0].downloads, downloads);
    assert_in_range(seen[1].bytes_downloaded - seen[0].bytes_downloaded, 1, 128 * downloads);
    assert_int_equal(seen[1].replayed - seen[0].replayed, seen[1].kernels - seen[0].kernels);
    sprax_options_destroy(&limits);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

TEST(a_steady_iteration_is_replayed_and_moves_only_its_convergence_check)
{
    check_steady("method=cg preconditioner=none", 0, 1);
    check_steady("method=cg preconditioner=jacobi", 0, 1);
    check_steady("method=cg preconditioner=chebyshev", 0, 1);
    check_steady("method=cg preconditioner=amg", 0, 1);
    check_steady("method=bicgstab preconditioner=jacobi", 0.2, 2); /* its half step has one too */
    check_steady("method=bicgstab preconditioner=amg", 0.2, 2);
}

TEST(multigrid_is_chosen_and_keeps_the_pace_of_the_host)
{
    for (int t = 0; t < COUNT(device_types); t++) {
        const sprax_type type = device_types[t];
        test_system s =
            system_of(grid_matrix(type, 50, 0, sprax_type_is_complex(type) ? 0.01 * I : 0), true);
        const sprax_result there = solve_with(&s, ""),
                           here = solve_with(&s, "device=host preconditioner=amg");
        assert_true(there.converged && here.converged);
        assert_string_equal(there.preconditioner, "amg");
        assert_string_equal(there.device, sprax_context_name(device()));
        assert_string_equal(here.device, "host");
        assert_in_range(there.iterations, here.iterations - 1, here.iterations + 1);
        system_free(&s);
    }
}

static void check_falls_back(sprax_type type, const char *settings, const char *words,
                             bool iterates_there)
{
    test_system s = system_of(grid_matrix(type, 12, 0.1, 0), false);
    sprax_solver *solver = solver_with(s.a, settings);
    sprax_result result;
    assert_ok(sprax_solver_solve(solver, s.b, NULL, s.x, &result));
    assert_true(true_residual(s.a, SPRAX_NO_TRANSPOSE, s.x, s.b) <= 1e-8);
    assert_string_equal(result.device, sprax_context_name(iterates_there ? device() : NULL));
    assert_explains(solver, words);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

TEST(what_has_no_kernel_runs_on_the_host_and_says_so)
{
    check_falls_back(SPRAX_LONG_DOUBLE, "preconditioner=amg", "no long double", false);
    check_falls_back(SPRAX_DOUBLE, "preconditioner=ilu", "on the host: the preconditioner", true);
    check_falls_back(SPRAX_DOUBLE, "method=direct", "on the host: the factorisation", false);
    check_falls_back(SPRAX_DOUBLE, "format=csc", "on the host: the products", true);
}

TEST(columns_complex_sides_and_null_spaces_work_as_on_the_host)
{
    test_system s = {grid_matrix(SPRAX_DOUBLE, 10, 0.1, 0.1),
                     random_vector(SPRAX_COMPLEX_DOUBLE, 100, 3, 1),
                     random_vector(SPRAX_COMPLEX_DOUBLE, 100, 3, 2)};
    assert_true(solve_with(&s, "").converged);
    system_free(&s);
    s = system_of(floating_grid(30, 0), true);
    assert_true(solve_with(&s, "null_space=constant").converged);
    system_free(&s);
}

TEST(a_solver_follows_an_update)
{
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 20, 0, 0), false);
    sprax_matrix *next = grid_matrix(SPRAX_DOUBLE, 20, 0.5, 0);
    sprax_solver *solver = solver_with(s.a, "");
    sprax_result result;
    sprax_arrays arrays;
    assert_ok(sprax_solver_solve(solver, s.b, NULL, s.x, &result));
    assert_ok(sprax_matrix_arrays(next, &arrays));
    assert_ok(sprax_matrix_update(s.a, &arrays, SPRAX_COPY));
    assert_ok(sprax_solver_solve(solver, s.b, NULL, s.x, &result));
    assert_true(true_residual(next, SPRAX_NO_TRANSPOSE, s.x, s.b) <= 1e-8);
    sprax_matrix_destroy(&next);
    sprax_solver_destroy(&solver);
    system_free(&s);
}

/* The host learns of the breakdown only after it has queued the steps that follow. */
static void break_midway(sprax_iteration *it, const sprax_vector *b)
{
    const sprax_number one =
        sprax_step_ratio(it, sprax_step_dot(it, b, b), sprax_step_dot(it, b, b));
    for (int i = 0; i < 200; i++) sprax_step_read(it, sprax_step_dot(it, b, b));
    sprax_step_advance(it, one, b);
    sprax_step_ratio(it, one, sprax_known(0));
    sprax_step_advance(it, sprax_known(1), b);
    sprax_iteration_next(it, sprax_step_norm(it, b));
}

TEST(a_breakdown_sticks_and_old_numbers_last)
{
    static const sprax_method method = {"break_midway", .run = break_midway};
    test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 3, 0, 0), false);
    spx_run_outcome outcome;
    assert_ok(sprax_register_method(&method));
    assert_ok(run_trial((trial){.method = method.name}, s.a, s.b, s.x, &outcome));
    assert_true(outcome.broke_down && outcome.iterations == 0);
    for (int i = 0; i < 9; i++) assert_near(vector_at(s.x, i), vector_at(s.b, i), 0);
    system_free(&s);
}

static sprax_context real_device;
static int allocations_left;

static sprax_status allocate_until_full(const sprax_context *self, size_t bytes, void **memory)
{
    *memory = NULL;
    if (allocations_left-- <= 0) return sprax_fail(SPRAX_ERROR_MEMORY, "the device is full");
    return real_device.allocate(self, bytes, memory);
}

TEST(the_device_may_fill_up_at_any_point)
{
    sprax_context *context = (sprax_context *)device();
    sprax_options *options = options_of("preconditioner=amg");
    sprax_status status = SPRAX_ERROR_MEMORY;
    int room = 0;
    real_device = *context;
    for (; status == SPRAX_ERROR_MEMORY; room++) {
        test_system s = system_of(grid_matrix(SPRAX_DOUBLE, 14, 0, 0), false);
        sprax_result result;
        sprax_context_trim(context);
        allocations_left = room;
        context->allocate = allocate_until_full;
        status = sprax_solve(s.a, s.b, options, s.x, &result);
        context->allocate = real_device.allocate;
        assert_true(result.converged == (status == SPRAX_OK));
        if (status == SPRAX_OK)
            assert_true(true_residual(s.a, SPRAX_NO_TRANSPOSE, s.x, s.b) <= 1e-8);
        system_free(&s);
    }
    assert_ok(status);
    assert_true(room > 20);
    sprax_options_destroy(&options);
}

static void *solve_alone(void *data)
{
    const test_system *s = data;
    sprax_result result;
    return sprax_solve(s->a, s->b, NULL, s->x, &result) == SPRAX_OK && result.converged ? data
                                                                                        : NULL;
}

TEST(threads_share_the_device_and_get_the_same_bits)
{
    enum { THREADS = 3, SIDE = 30 };
    test_system s[THREADS];
    pthread_t thread[THREADS];
    for (int t = 0; t < THREADS; t++)
        s[t] = system_of(grid_matrix(SPRAX_DOUBLE, SIDE, 0, 0), false);
    for (int t = 0; t < THREADS; t++)
        assert_int_equal(pthread_create(&thread[t], NULL, solve_alone, &s[t]), 0);
    for (int t = 0; t < THREADS; t++) {
        void *solved = NULL;
        pthread_join(thread[t], &solved);
        assert_non_null(solved);
        for (int i = 0; i < SIDE * SIDE; i++)
            assert_near(vector_at(s[t].x, i), vector_at(s[0].x, i), 0);
    }
    for (int t = 0; t < THREADS; t++) system_free(&s[t]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_passes_the_generic_checks),
        cmocka_unit_test(preconditioners_pass_the_generic_checks),
        cmocka_unit_test(a_steady_iteration_is_replayed_and_moves_only_its_convergence_check),
        cmocka_unit_test(multigrid_is_chosen_and_keeps_the_pace_of_the_host),
        cmocka_unit_test(what_has_no_kernel_runs_on_the_host_and_says_so),
        cmocka_unit_test(columns_complex_sides_and_null_spaces_work_as_on_the_host),
        cmocka_unit_test(a_solver_follows_an_update),
        cmocka_unit_test(the_device_may_fill_up_at_any_point),
        cmocka_unit_test(threads_share_the_device_and_get_the_same_bits),
        cmocka_unit_test(a_breakdown_sticks_and_old_numbers_last)};
    return cmocka_run_group_tests(tests, make_the_device_the_default, NULL);
}
