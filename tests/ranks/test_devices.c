/* Shared matrices on devices: on every rank, and on the even ranks alone. */
#include "gpu/device.h"
#include "linalg/ranks/shared.h"
#include "shares.h"
#include "solve/amg/across.h"
#include "solve/iteration.h"

#include <sprax/solver.h>

enum { ON_ALL, ON_SOME, PLACEMENTS };

static const char *device_of(const sprax_comm *comm, int placement)
{
    return placement == ON_SOME && comm->rank % 2 ? "host" : sprax_context_name(device());
}

static sprax_matrix *placed(const sprax_comm *comm, const sprax_matrix *whole, int kind,
                            int placement)
{
    sprax_matrix *on_host = share_of(comm, whole, kind, kind), *a = NULL;
    sprax_options *options = options_of("device=%s", device_of(comm, placement));
    assert_ok(sprax_matrix_copy(on_host, SPRAX_NO_TRANSPOSE, whole->type, options, &a));
    assert_string_equal(sprax_context_name(sprax_matrix_context(a)), device_of(comm, placement));
    sprax_options_destroy(&options);
    sprax_matrix_destroy(&on_host);
    return a;
}

RANK_TEST(products_match_the_hosts)
{
    for (int kind = 0; kind < TEST_DISTRIBUTIONS && comm->size <= 3; kind++) {
        const sprax_type type = kind % 2 ? SPRAX_COMPLEX_DOUBLE : SPRAX_DOUBLE;
        sprax_matrix *whole = random_matrix(type, 61, 47, 6, 5, "");
        for (int placement = 0; placement < PLACEMENTS; placement++) {
            sprax_matrix *a = placed(comm, whole, kind, placement);
            assert_multiplies(a, whole, SPRAX_NO_TRANSPOSE, type, 1 + placement);
            assert_multiplies(a, whole, SPRAX_ADJOINT, type, 1);
            assert_ok(sprax_matrix_set_format(a, kind % 2 ? "csc" : "csr"));
            assert_multiplies(a, whole, SPRAX_NO_TRANSPOSE, type, 1);
            sprax_matrix_destroy(&a);
        }
        sprax_matrix_destroy(&whole);
    }
}

/* Between two agreements, since ranks that are threads count into the same place. */
static sprax_traffic traffic_now(const sprax_comm *comm)
{
    assert_ok(sprax_comm_agree(comm, SPRAX_OK));
    const sprax_traffic now = sprax_context_traffic(device());
    assert_ok(sprax_comm_agree(comm, SPRAX_OK));
    return now;
}

RANK_TEST(only_the_ghosts_leave_the_device)
{
    enum { SIDE = 40 };
    if (comm->size != 2) return;
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, SIDE, 0, 0),
                 *a = placed(comm, whole, 0, ON_ALL);
    sprax_vector *x = NULL, *y = NULL;
    assert_ok(spx_matrix_input(a, SPRAX_NO_TRANSPOSE, &x));
    assert_ok(spx_matrix_output(a, SPRAX_NO_TRANSPOSE, &y));
    assert_ok(sprax_vector_fill(1, x));
    assert_ok(sprax_matrix_multiply(a, x, y));
    const sprax_traffic before = traffic_now(comm);
    assert_ok(sprax_matrix_multiply(a, y, x));
    const sprax_traffic after = traffic_now(comm);
    assert_in_range(after.bytes_uploaded - before.bytes_uploaded, SIDE * sizeof(double),
                    2 * sizeof(double) * SIDE);
    assert_in_range(after.bytes_downloaded - before.bytes_downloaded, SIDE * sizeof(double),
                    2 * sizeof(double) * SIDE);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
    sprax_matrix_destroy(&a);
    sprax_matrix_destroy(&whole);
}

/* Runs `method` for a few steps on all of b, and returns all of x. */
static sprax_vector *iterate(const char *method, const sprax_matrix *a, const sprax_vector *all_b)
{
    sprax_iteration *it = NULL;
    sprax_vector *b = NULL, *x = NULL, *all_x = NULL;
    spx_run_outcome outcome;
    assert_ok(sprax_vector_redistribute(all_b, a->rows.map, &b));
    assert_ok(sprax_vector_clone(b, &x));
    assert_ok(spx_iteration_create(method, a, NULL, a->options, &it));
    assert_ok(spx_iteration_run(it, &(spx_run){.max_iterations = 6}, b, x, &outcome));
    assert_int_equal(outcome.iterations, 6);
    assert_ok(sprax_vector_redistribute(x, NULL, &all_x));
    spx_iteration_destroy(&it);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return all_x;
}

RANK_TEST(methods_take_the_steps_of_one_process)
{
    static const char *const methods[] = {"cg", "bicgstab", "gmres", "minres", "qmr", "lsmr"};
    if (comm->size != 2 && comm->size != 3) return;
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 12, 0.5, 0);
    sprax_vector *b = random_vector(SPRAX_DOUBLE, 144, 1, 3);
    for (int placement = 0; placement < PLACEMENTS; placement++) {
        sprax_matrix *a = placed(comm, whole, 3 - placement, placement);
        for (int m = 0; m < COUNT(methods); m++) {
            sprax_vector *expected = iterate(methods[m], whole, b), *x = iterate(methods[m], a, b);
            for (int64_t i = 0; i < 144; i++)
                assert_near(vector_at(x, i), vector_at(expected, i), 1e-11);
            sprax_vector_destroy(&expected);
            sprax_vector_destroy(&x);
        }
        sprax_matrix_destroy(&a);
    }
    sprax_vector_destroy(&b);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(solvers_converge_wherever_the_ranks_compute)
{
    static const char *const settings[] = {"", "method=cg preconditioner=amg",
                                           "method=gmres preconditioner=ilu",
                                           "method=pipelined-cg preconditioner=chebyshev"};
    enum { SIDE = 70 };
    if (comm->size != 2) return;
    sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, SIDE, 0.05, 0);
    sprax_vector *all_b = random_vector(SPRAX_DOUBLE, (int64_t)SIDE * SIDE, 1, 3);
    for (int k = 0; k < PLACEMENTS * COUNT(settings); k++) {
        const int placement = k % PLACEMENTS;
        sprax_matrix *a = placed(comm, whole, 0, placement);
        sprax_options *options = options_of("%s", settings[k / PLACEMENTS]);
        sprax_vector *b = NULL, *x = NULL, *all_x = NULL;
        sprax_result result;
        assert_ok(sprax_vector_redistribute(all_b, a->rows.map, &b));
        assert_ok(sprax_vector_clone(b, &x));
        assert_ok(sprax_solve(a, b, options, x, &result));
        assert_string_equal(result.device, sprax_context_name(device())); /* the fullest rank's */
        assert_ok(sprax_vector_redistribute(x, NULL, &all_x));
        assert_true(true_residual(whole, SPRAX_NO_TRANSPOSE, all_x, all_b) < 1e-7);
        if (k >= PLACEMENTS) { /* the same route takes as long on the host */
            const int64_t iterations = result.iterations;
            assert_ok(sprax_options_set(options, "device", "host"));
            assert_ok(sprax_solve(a, b, options, x, &result));
            assert_string_equal(result.device, "host");
            assert_near(result.iterations, iterations, 1);
        }
        sprax_vector *vectors[] = {b, x, all_x};
        for (int v = 0; v < COUNT(vectors); v++) sprax_vector_destroy(&vectors[v]);
        sprax_options_destroy(&options);
        sprax_matrix_destroy(&a);
    }
    sprax_vector_destroy(&all_b);
    sprax_matrix_destroy(&whole);
}

RANK_TEST(multigrid_takes_the_steps_of_the_host)
{
    for (int wind = 0; wind < 2 && comm->size <= 3; wind++) {
        const char *method = wind ? "bicg" : "cg", *settings = "amg_rank_rows=50";
        sprax_matrix *whole = grid_matrix(SPRAX_DOUBLE, 64, 0, 0.2 * wind);
        sprax_matrix *on_host = share_of(comm, whole, BLOCK_ROWS, BLOCK_ROWS);
        sprax_problem problem = {.a = on_host, .hermitian = !wind, .symmetric = !wind};
        const int64_t expected = iterations_for(problem, method, settings, "levels");
        for (int placement = 0; placement < PLACEMENTS; placement++) {
            sprax_matrix *a = placed(comm, whole, BLOCK_ROWS, placement);
            problem.a = a;
            assert_in_range(iterations_for(problem, method, settings, "levels"), expected - 1,
                            expected + 1);
            sprax_matrix_destroy(&a);
        }
        sprax_matrix_destroy(&on_host);
        sprax_matrix_destroy(&whole);
    }
}

RUN_RANK_TESTS(ON_RANKS(solvers_converge_wherever_the_ranks_compute),
               ON_RANKS(multigrid_takes_the_steps_of_the_host), ON_RANKS(products_match_the_hosts),
               ON_RANKS(only_the_ghosts_leave_the_device),
               ON_RANKS(methods_take_the_steps_of_one_process))
