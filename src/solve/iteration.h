/* Running an iterative method: what the solver sees of it. */
#ifndef SPX_SOLVE_ITERATION_H
#define SPX_SOLVE_ITERATION_H

#include "base/registry.h"
#include "linalg/matrix.h"

/* A method with its work vectors and scalar slots. Nothing is allocated after its first run. */
typedef struct sprax_iteration sprax_iteration;

spx_registry *spx_methods(void);

/* `m` approximates the inverse of A, or is NULL. All three must outlive the iteration. */
sprax_status spx_iteration_create(const char *method, const sprax_matrix *a, const sprax_matrix *m,
                                  const sprax_options *options, sprax_iteration **iteration);
void spx_iteration_destroy(sprax_iteration **iteration);

typedef struct {
    sprax_transpose op;
    int64_t max_iterations;
    /* Optional. Told after each iteration the method's estimate of the unpreconditioned residual
     * norm; returning false ends the run. */
    bool (*watch)(void *data, double residual);
    void *data;
} spx_run;

typedef struct {
    int64_t iterations;
    double residual; /* the last estimate */
    bool broke_down; /* x is then the last sound iterate */
} spx_run_outcome;

/* Iterates on op(A) x = b from x = 0, whatever x holds, until the limit, the watch or a breakdown
 * ends it. The solver passes a residual of norm near 1 as b, and adds x to its own solution. */
sprax_status spx_iteration_run(sprax_iteration *iteration, const spx_run *run,
                               const sprax_vector *b, sprax_vector *x, spx_run_outcome *outcome);

/* From within the watch: a failure ends the run with that status and with no further step, since
 * the other ranks would not take it. SPRAX_OK does nothing. */
void spx_iteration_abort_on(sprax_iteration *iteration, sprax_status status);

/* From within the watch: copies the current iterate, which some methods must form first. */
sprax_status spx_iteration_current(sprax_iteration *iteration, sprax_vector *x);

#endif
