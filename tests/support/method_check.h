/* The tests that every method and preconditioner must pass, built in or plugged in. */
#ifndef TESTS_METHOD_CHECK_H
#define TESTS_METHOD_CHECK_H

#include "solve/iteration.h"

/* In every type, with and without a preconditioner, and for A, A^T and A^H: the true residual,
 * and that the estimates and the current iterate are honest. Then an exact early finish, systems
 * that break methods down, extreme scales, and the failure of each allocation. */
void check_method(const char *method);

/* In every type: that a method converges with it, and that its transposes are what they claim. */
void check_preconditioner(const char *preconditioner);

/* Iterates until the estimate is `tolerance` times the norm of b. `preconditioner` may be NULL. */
typedef struct {
    const char *method, *preconditioner, *settings;
    sprax_transpose op;
    double tolerance;
    int64_t max_iterations; /* 0 for plenty */
} trial;

sprax_status run_trial(trial how, const sprax_matrix *a, const sprax_vector *b, sprax_vector *x,
                       spx_run_outcome *outcome);

#endif
