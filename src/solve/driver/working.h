/* The matrix that methods iterate on: the caller's, or a copy in a better order. */
#ifndef SPX_SOLVE_DRIVER_WORKING_H
#define SPX_SOLVE_DRIVER_WORKING_H

#include "solve/driver/survey.h"

/* What the caller has told the solver. */
typedef struct {
    sprax_matrix *a;
    int64_t version, pattern_version; /* of `a` when it was surveyed */
    sprax_options *options;
    const sprax_context *device; /* where methods run, or NULL for the host */
    sprax_vector *hint[SPRAX_COORDINATES + 1];
    sprax_matrix *preconditioner; /* the caller's own, or NULL */
    sprax_matrix *earlier;        /* an earlier matrix's `schur`, until the next is built from it */
    spx_survey survey;
    bool keep_copy; /* the caller changes its arrays, so a kept preconditioner needs its own */
} spx_given;

/* a = P A P^T, where row i of P A is row order[i] of A. */
typedef struct {
    sprax_matrix *a;
    int32_t *order; /* NULL for the caller's */
    bool order_sought;
    sprax_vector *b, *x; /* in that order, where there is one */
} spx_working;

/* Makes the matrix if there is none. With products > 0 it also looks, once, for an order that
 * repays itself over that many. */
sprax_status spx_working_prepare(const spx_given *system, int64_t products, spx_working *working);

/* Drops the matrix but keeps the order, for new values. */
void spx_working_forget_values(spx_working *working);
void spx_working_clear(spx_working *working);

/* The problem to build a preconditioner from, with the hints in the working order. Release it
 * with spx_working_release whatever the status. */
sprax_status spx_working_problem(const spx_given *system, const spx_working *working,
                                 const sprax_options *options, sprax_problem *problem);
void spx_working_release(const spx_working *working, sprax_problem *problem);

#endif
