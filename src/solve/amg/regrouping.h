/* Multigrid needs each node's unknowns side by side, on one rank. Where they are not, it works on a
 * copy. */
#ifndef SPX_SOLVE_AMG_REGROUPING_H
#define SPX_SOLVE_AMG_REGROUPING_H

#include "linalg/ranks/shared.h"

/* All NULL where the nodes are whole. */
typedef struct {
    sprax_matrix *a;
    spx_move *move; /* from the caller's rows to those of `a`, between ranks */
    int32_t *order; /* or, on one process, the caller's row that each is */
    sprax_vector *near_null_space, *coordinates;
    sprax_vector *work; /* on the rows of `a` */
} spx_regrouping;

/* `whole` is the problem with whole nodes of this size. Free it even after a failure. */
sprax_status spx_regrouping_create(const sprax_problem *problem, int size, bool by_field,
                                   spx_regrouping *g, sprax_problem *whole);
void spx_regrouping_free(spx_regrouping *g);

/* From a vector on the caller's rows into `work`, and back. */
sprax_status spx_regrouping_enter(const spx_regrouping *g, const sprax_vector *x);
sprax_status spx_regrouping_leave(const spx_regrouping *g, sprax_vector *x);

#endif
