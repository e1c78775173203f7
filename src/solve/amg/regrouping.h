/* Multigrid needs each node's unknowns on one rank. Where they are not, it works on a copy. */
#ifndef SPX_SOLVE_AMG_REGROUPING_H
#define SPX_SOLVE_AMG_REGROUPING_H

#include "linalg/ranks/shared.h"

/* All NULL where the nodes are whole. */
typedef struct {
    sprax_matrix *a;
    spx_move *move; /* from the caller's rows to those of `a` */
    sprax_vector *near_null_space, *coordinates;
    sprax_vector *work; /* on the rows of `a` */
} spx_regrouping;

/* `whole` is the problem with whole nodes of this size. Free it even after a failure. */
sprax_status spx_regrouping_create(const sprax_problem *problem, int size, spx_regrouping *g,
                                   sprax_problem *whole);
void spx_regrouping_free(spx_regrouping *g);

#endif
