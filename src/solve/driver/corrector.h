/* One route, set up: it turns a residual r into a correction d with op(A) d close to r. */
#ifndef SPX_SOLVE_DRIVER_CORRECTOR_H
#define SPX_SOLVE_DRIVER_CORRECTOR_H

#include "solve/direct/direct.h"
#include "solve/driver/judge.h"
#include "solve/driver/strategy.h"
#include "solve/driver/working.h"
#include "solve/iteration.h"

typedef struct {
    spx_route route; /* a copy: refinement that is slow becomes GMRES */
    bool ready;
    spx_working working;
    sprax_options *options;
    sprax_matrix *m;
    spx_direct_cost cost; /* of the factorisation that was last built or declined */
    int64_t products;     /* iterations since the working matrix was made */

    sprax_iteration *iteration;
    sprax_transpose op;    /* that the iteration was made for */
    sprax_vector *weights; /* in the working order; NULL where the iteration is not weighted */
    sprax_matrix *weighted_a, *weighted_m;

    long double to_caller; /* multiplies the running iteration's x */
} spx_corrector;

/* Replaces the route, and makes the working matrix for it. */
sprax_status spx_corrector_begin(spx_given *system, const spx_route *route,
                                 spx_corrector *corrector);

/* Builds its preconditioner. If a factorisation is declined, `ready` stays false. */
sprax_status spx_corrector_build(spx_given *system, spx_corrector *corrector);

/* Moves to the system's new values. The preconditioner is kept, or follows them. */
sprax_status spx_corrector_follow(const spx_given *system, spx_corrector *corrector);
sprax_status spx_corrector_refresh(spx_given *system, bool same_pattern, spx_corrector *corrector);

/* Keeps the preconditioner under another method. */
void spx_corrector_use_method(const sprax_method *method, spx_corrector *corrector);

/* Drops the route but keeps the working matrix; drops both. */
void spx_corrector_drop_route(spx_corrector *corrector);
void spx_corrector_clear(spx_corrector *corrector);

/* Overwrites r. The run's watch is told residuals relative to the first. */
sprax_status spx_corrector_run(spx_corrector *corrector, const spx_judge *judge, spx_run run,
                               sprax_vector *r, sprax_vector *d, spx_run_outcome *outcome);

/* From within the watch: the correction so far. */
sprax_status spx_corrector_current(spx_corrector *corrector, sprax_vector *d);

#endif
