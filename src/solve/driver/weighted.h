/* Where rows differ widely in scale, a method that minimises the residual sees only the large ones.
 * So it iterates on W op(A) x = W b with the preconditioner op(M^-1) W^-1, for diagonal W. */
#ifndef SPX_SOLVE_DRIVER_WEIGHTED_H
#define SPX_SOLVE_DRIVER_WEIGHTED_H

#include "linalg/matrix.h"

/* The operator W op(A), or with `on_right` op(A) W^-1. It has its own copy of the weights. */
sprax_status spx_weighted_operator(const sprax_matrix *a, sprax_transpose op,
                                   const sprax_vector *weights, bool on_right,
                                   sprax_matrix **weighted);

#endif
