/* What the tests of multigrid across ranks share. Every rank holds the matrices whole too. */
#ifndef TESTS_SOLVE_AMG_ACROSS_H
#define TESTS_SOLVE_AMG_ACROSS_H

#include "ranks/shares.h"
#include "solve/preconditioner.h"
#include "support/inverses.h"

enum { BLOCK_ROWS, CYCLIC_ROWS, SHUFFLED_ROWS = TEST_DISTRIBUTIONS - 1 };

/* On the distribution as it is: a solver might improve it first. */
static inline sprax_status try_cycle(sprax_problem problem, const char *settings, sprax_matrix **m)
{
    const sprax_comm *comm = spx_matrix_comm(problem.a);
    sprax_options *options = options_of("threads=1 %s", settings);
    problem.options = options;
    spx_collective_begin(comm);
    const sprax_status status =
        spx_collective_end(comm, spx_preconditioner_create(&spx_amg, &problem, m));
    sprax_options_destroy(&options);
    return status;
}

static inline sprax_matrix *cycle_for(sprax_problem problem, const char *settings)
{
    sprax_matrix *m = NULL;
    assert_ok(try_cycle(problem, settings, &m));
    return m;
}

static inline sprax_problem definite(const sprax_matrix *a)
{
    return (sprax_problem){.a = a, .hermitian = true, .symmetric = !sprax_type_is_complex(a->type)};
}

/* This rank's rows of a random vector. */
static inline sprax_vector *random_share(const sprax_matrix *a, uint64_t seed)
{
    sprax_vector *whole = random_vector(a->type, a->rows.global, 1, seed), *x = NULL;
    assert_ok(sprax_vector_redistribute(whole, a->rows.map, &x));
    sprax_vector_destroy(&whole);
    return x;
}

/* Solves with `m` as the preconditioner, and checks the residual. */
static inline int64_t iterations_with(const sprax_matrix *a, const sprax_matrix *m,
                                      const char *method)
{
    sprax_options *options =
        options_of("threads=1 partition=off max_iterations=200 rtol=1e-8 method=%s", method);
    sprax_vector *x = random_share(a, 1), *b = random_share(a, 2);
    sprax_solver *solver = NULL;
    sprax_result result;
    long double size = 0, residual = 0;
    assert_ok(sprax_matrix_multiply(a, x, b));
    assert_ok(sprax_solver_create(a, options, &solver));
    assert_ok(sprax_solver_set_preconditioner(solver, m));
    assert_ok(sprax_solver_solve(solver, b, NULL, x, &result));
    assert_ok(sprax_vector_norm(b, SPRAX_NORM_2, &size));
    assert_ok(sprax_matrix_apply(a, SPRAX_NO_TRANSPOSE, -1, x, 1, b));
    assert_ok(sprax_vector_norm(b, SPRAX_NORM_2, &residual));
    if (!result.converged) fail_msg("%s", result.message);
    assert_true(residual < 2e-8 * size);
    sprax_solver_destroy(&solver);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    sprax_options_destroy(&options);
    return result.iterations;
}

/* The same with a new cycle, whose description must hold `words`. */
static inline int64_t iterations_for(sprax_problem problem, const char *method,
                                     const char *settings, const char *words)
{
    sprax_matrix *m = cycle_for(problem, settings);
    assert_described(m, words);
    const int64_t count = iterations_with(problem.a, m, method);
    sprax_matrix_destroy(&m);
    return count;
}

#endif
