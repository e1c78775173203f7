/* What the multigrid tests share. */
#ifndef TESTS_SOLVE_AMG_CYCLES_H
#define TESTS_SOLVE_AMG_CYCLES_H

#include "support/solving.h"
#include "support/support.h"

#include <stdio.h>
#include <string.h>

static inline sprax_solver *multigrid_on(const sprax_matrix *a, const char *method,
                                         const char *settings)
{
    char all[400];
    snprintf(all, sizeof all, "preconditioner=amg max_iterations=200 method=%s %s", method,
             settings);
    return solver_with(a, all);
}

/* Solves a consistent system, checks the residual, and returns the iterations. */
static inline int64_t iterations_on(sprax_solver *solver, const sprax_matrix *a)
{
    const sprax_type type = sprax_matrix_type(a);
    const int64_t n = sprax_matrix_rows(a);
    sprax_vector *x = random_vector(type, n, 1, 1), *b = random_vector(type, n, 1, 2);
    sprax_result result;
    for (int64_t i = 0; i < n; i++) vector_set(x, i, vector_at(x, i) + 1);
    assert_ok(sprax_matrix_multiply(a, x, b));
    assert_ok(sprax_solver_solve(solver, b, NULL, x, &result));
    if (!result.converged) fail_msg("%s", result.message);
    assert_true(true_residual(a, SPRAX_NO_TRANSPOSE, x, b) <
                (sprax_type_real(type) == SPRAX_FLOAT ? 2e-5 : 2e-8));
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&b);
    return result.iterations;
}

/* The same from scratch, where the explanation must hold `words`. Destroys the matrix. */
static inline int64_t iterations(sprax_matrix *a, const char *method, const char *settings,
                                 const char *words)
{
    sprax_solver *solver = multigrid_on(a, method, settings);
    const int64_t count = iterations_on(solver, a);
    assert_explains(solver, words);
    sprax_solver_destroy(&solver);
    sprax_matrix_destroy(&a);
    return count;
}

/* For fail_each_allocation, on a matrix. */
static inline sprax_status set_up_multigrid(void *a)
{
    sprax_matrix *m = NULL;
    const sprax_status status = sprax_preconditioner_create(a, "amg", NULL, &m);
    sprax_matrix_destroy(&m);
    return status;
}

#endif
