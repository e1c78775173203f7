/* Methods and preconditioners across ranks, against the same ones on one process. */
#include "solving.h"

#include <sprax/transport.h>
#include <stdio.h>

enum { SIDE = 6 };

static twins grid_twins(const sprax_comm *comm, sprax_type type, sprax_scalar wind, int kind)
{
    return twins_of(comm, system_of(grid_matrix(type, SIDE, 4, wind), false),
                    kind % TEST_DISTRIBUTIONS);
}

/* Each rank count pairs the names with other distributions. */
RANK_TEST(every_method_matches_one_process)
{
    const char *name = NULL;
    char settings[96];
    for (int i = 0; (name = sprax_catalogue_name(SPRAX_METHODS, i)); i++) {
        const bool sweeps = !strcmp(name, "sor") || !strcmp(name, "kaczmarz");
        twins t = grid_twins(comm, SPRAX_DOUBLE, 0, i + sprax_comm_size(comm));
        snprintf(settings, sizeof settings, "method=%s preconditioner=%s rtol=1e-5", name,
                 strcmp(name, "richardson") ? "none" : "jacobi");
        assert_true(
            solve_both(comm, &t, SPRAX_NO_TRANSPOSE, settings, 1e-4, sweeps ? 8 : 1).converged);
        twins_free(&t);
    }
}

RANK_TEST(every_preconditioner_works_and_transposes)
{
    const char *name = NULL;
    char settings[96];
    for (int i = 0; (name = sprax_catalogue_name(SPRAX_PRECONDITIONERS, i)); i++) {
        const bool on_threads = !sprax_comm_transport(comm)->adapter[0];
        if (on_threads && !strcmp(name, "scalapack")) continue;
        const bool mirrored = strstr(" ic cholesky ldl ", name) != NULL;
        twins t = grid_twins(comm, SPRAX_COMPLEX_DOUBLE, mirrored ? 0.3 * I : 0.3 + 0.2 * I,
                             i + sprax_comm_size(comm));
        snprintf(settings, sizeof settings, "preconditioner=%s rtol=1e-5", name);
        const sprax_result result =
            solve_both(comm, &t, (sprax_transpose)(i % 3), settings, 1e-4, 8);
        assert_true(result.converged);
        assert_string_equal(result.preconditioner, name);
        twins_free(&t);
    }
}

RANK_TEST(pipelined_cg_takes_the_steps_of_cg)
{
    static const char *const preconditioners[] = {"none", "jacobi", "schwarz", "amg"};
    char settings[128];
    for (int i = 0; i < COUNT(preconditioners); i++) {
        const sprax_type type = i % 2 ? SPRAX_COMPLEX_DOUBLE : SPRAX_DOUBLE;
        twins t = grid_twins(comm, type, i % 2 ? 0.5 * I : 0, i);
        snprintf(settings, sizeof settings, "method=cg preconditioner=%s", preconditioners[i]);
        const sprax_result plain = solve_once(&t.shared, SPRAX_NO_TRANSPOSE, settings);
        snprintf(settings, sizeof settings, "method=pipelined-cg preconditioner=%s",
                 preconditioners[i]);
        const sprax_result result = solve_both(comm, &t, SPRAX_NO_TRANSPOSE, settings, 1e-7, 20);
        assert_true(result.converged && llabs(result.iterations - plain.iterations) <= 1);
        twins_free(&t);
    }
    twins t = grid_twins(comm, SPRAX_DOUBLE, 0, 0);
    const char *nested = "method=pipelined-cg rtol=1e-4 preconditioner=solver inner.rtol=1e-7 "
                         "inner.method=pipelined-cg inner.preconditioner=none";
    assert_true(solve_both(comm, &t, SPRAX_NO_TRANSPOSE, nested, 1e-3, 1).converged);
    twins_free(&t);
}

/* y^H op(M^-1) x */
static sprax_scalar form_of(const sprax_matrix *m, sprax_transpose op, const sprax_vector *x,
                            const sprax_vector *y)
{
    sprax_vector *z = NULL;
    sprax_scalar dot = 0;
    assert_ok(sprax_vector_clone(x, &z));
    assert_ok(sprax_matrix_apply(m, op, 1, x, 0, z));
    assert_ok(sprax_vector_dot(y, z, &dot));
    sprax_vector_destroy(&z);
    return dot;
}

RANK_TEST(schwarz_keeps_symmetry_and_has_a_true_adjoint)
{
    static const char *const names[] = {"schwarz", "schwarz", "kaczmarz"};
    for (int i = 0; i < COUNT(names); i++) {
        twins t = grid_twins(comm, SPRAX_COMPLEX_DOUBLE, i ? 0.4 : 0.4 * I, i + 2);
        sprax_vector *all = random_vector(SPRAX_COMPLEX_DOUBLE, (int64_t)SIDE * SIDE, 1, 5);
        sprax_vector *y = vector_on(all, sprax_vector_distribution(t.shared.b));
        sprax_options *options = options_of("overlap=2");
        sprax_matrix *m = NULL;
        assert_ok(sprax_preconditioner_create(t.shared.a, names[i], options, &m));
        const sprax_scalar forward = form_of(m, SPRAX_NO_TRANSPOSE, t.shared.b, y);
        const sprax_transpose back = i ? SPRAX_ADJOINT : SPRAX_NO_TRANSPOSE;
        assert_near(forward, conjl(form_of(m, back, y, t.shared.b)), 1e-13);
        sprax_matrix_destroy(&m);
        sprax_options_destroy(&options);
        sprax_vector_destroy(&all);
        sprax_vector_destroy(&y);
        twins_free(&t);
    }
}

RANK_TEST(overlap_saves_iterations_until_a_subdomain_is_the_whole)
{
    twins t = twins_of(comm, system_of(grid_matrix(SPRAX_DOUBLE, SIDE, 0, 0.3), false), 0);
    static const int overlaps[] = {0, 2, 2 * SIDE};
    int64_t iterations[3];
    char settings[96];
    for (int i = 0; i < COUNT(overlaps); i++) {
        snprintf(settings, sizeof settings,
                 "method=gmres preconditioner=schwarz inner.preconditioner=lu overlap=%d",
                 overlaps[i]);
        iterations[i] = solve_both(comm, &t, SPRAX_NO_TRANSPOSE, settings, 1e-6, 30).iterations;
    }
    assert_int_equal(iterations[2], 1);
    assert_true(sprax_comm_size(comm) == 1 || (iterations[0] > iterations[1] && iterations[1] > 1));
    twins_free(&t);
}

/* [2 I, I; I, 0] in blocks of rows: the last rank's own columns hold nothing. */
RANK_TEST(rows_without_a_pivot_bring_their_neighbours)
{
    enum { HALF = 30 };
    triplets entries = {0};
    for (int64_t i = 0; i < HALF; i++) {
        triplets_add(&entries, i, i, 2);
        triplets_add(&entries, i, HALF + i, 1);
        triplets_add(&entries, HALF + i, i, 1);
    }
    sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, 2 * HALF, 2 * HALF, "");
    twins t = twins_of(comm, system_of(a, false), 0);
    assert_true(solve_both(comm, &t, SPRAX_NO_TRANSPOSE,
                           "method=gmres preconditioner=ilu partition=off", 1e-6, 1)
                    .converged);
    twins_free(&t);
}

RANK_TEST(scattered_rows_overlap_only_on_request)
{
    if (sprax_comm_size(comm) < 5) return;
    twins t = twins_of(comm, system_of(grid_matrix(SPRAX_DOUBLE, 202, 4, 0), false), 1);
    for (int asked = 0; asked < 2; asked++) {
        sprax_solver *solver = solver_with(
            t.shared.a, asked ? "preconditioner=schwarz partition=off rtol=0.1 overlap=1"
                              : "preconditioner=schwarz partition=off rtol=0.1");
        sprax_result result;
        assert_ok(sprax_solver_solve(solver, t.shared.b, NULL, t.shared.x, &result));
        assert_explains(solver, asked ? "overlap 1" : "no overlap");
        sprax_solver_destroy(&solver);
    }
    twins_free(&t);
}

RANK_TEST(least_squares_match)
{
    static const char *const settings[] = {"rtol=1e-7 method=lsmr",
                                           "rtol=1e-7 preconditioner=jacobi", ""};
    for (int i = 0; i < 4; i++) {
        const bool wide = i == 3;
        triplets entries = {0};
        uint64_t seed = 3;
        for (int64_t r = 0; r < 30; r++)
            for (int64_t c = r % 7; c < r % 7 + 2; c++)
                triplets_add(&entries, wide ? c : r, wide ? r : c,
                             (double)(c + 1) * random_uniform(&seed));
        sprax_matrix *a = triplets_finish(&entries, SPRAX_DOUBLE, wide ? 8 : 30, wide ? 30 : 8, "");
        twins t = twins_of(comm, system_of(a, false), i + 1);
        assert_true(solve_both(comm, &t, SPRAX_NO_TRANSPOSE, settings[i % 3], 1e-5, 1).converged);
        twins_free(&t);
    }
}

RANK_TEST(every_type_is_solved)
{
    for (int i = 0; i < COUNT(all_types); i++) {
        twins t = grid_twins(comm, all_types[i], 0.2, i);
        assert_true(
            solve_both(comm, &t, SPRAX_NO_TRANSPOSE, i % 2 ? "" : "preconditioner=schwarz", 1e-4, 4)
                .converged);
        twins_free(&t);
    }
}

RUN_RANK_TESTS(ON_RANKS(every_method_matches_one_process),
               ON_RANKS(every_preconditioner_works_and_transposes),
               ON_RANKS(pipelined_cg_takes_the_steps_of_cg),
               ON_RANKS(schwarz_keeps_symmetry_and_has_a_true_adjoint),
               ON_RANKS(overlap_saves_iterations_until_a_subdomain_is_the_whole),
               ON_RANKS(rows_without_a_pivot_bring_their_neighbours),
               ON_RANKS(scattered_rows_overlap_only_on_request), ON_RANKS(least_squares_match),
               ON_RANKS(every_type_is_solved))
