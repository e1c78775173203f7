/* The matrix that methods iterate on: the caller's, or a copy in a better order and, among ranks,
 * on a better distribution. */
#ifndef SPX_SOLVE_DRIVER_WORKING_H
#define SPX_SOLVE_DRIVER_WORKING_H

#include "solve/driver/survey.h"
#include "solve/ranks/rows.h"

/* What the caller has told the solver. */
typedef struct {
    sprax_matrix *a;
    int64_t version, pattern_version; /* of `a` when it was surveyed */
    sprax_options *options;
    const sprax_context *device; /* where methods run, or NULL for the host */
    bool on_device;              /* on any rank */
    sprax_vector *hint[SPRAX_COORDINATES + 1];
    sprax_matrix *preconditioner; /* the caller's own, or NULL */
    sprax_matrix *earlier;        /* an earlier matrix's, until the next is built from it */
    spx_survey survey;
    bool keep_copy; /* the caller changes its arrays, so a kept preconditioner needs its own */
} spx_given;

/* a = P A P^T: the rows move between ranks, and then row i of each rank is its row order[i]. */
typedef struct {
    sprax_matrix *a;
    sprax_distribution *rows; /* NULL for the caller's */
    spx_move *move;           /* to those */
    char why[256];            /* they moved or stayed; empty on one process */
    int32_t *order;           /* NULL for the caller's, on all ranks or on none */
    bool order_sought;
    sprax_vector *b, *x; /* as the matrix needs them, where it is rearranged */
} spx_working;

static inline bool spx_working_is_rearranged(const spx_working *working)
{
    return working->order || working->move;
}

/* Copies the caller's vector to one that is arranged as the working matrix is, and back. */
sprax_status spx_working_enter(const spx_working *working, const sprax_vector *x, sprax_vector *y);
sprax_status spx_working_leave(const spx_working *working, const sprax_vector *y, sprax_vector *x);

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
void spx_working_release(const spx_given *system, sprax_problem *problem);

#endif
