/* The dense inverse of a small sparse matrix, with no dependency: LU, or where that meets a
 * negligible pivot or the matrix is rectangular, a generalised inverse from QR. That of a
 * Hermitian matrix is Hermitian. Blocks held as raw arrays use dense_kernels.h instead. */
#ifndef SPX_SOLVE_DIRECT_DENSE_H
#define SPX_SOLVE_DIRECT_DENSE_H

#include "solve/direct/factors.h"

/* `a` has any type, and is not kept. After equilibration, directions that it shrinks to less than
 * `tolerance` count as null: pass some 100 roundings of the precision that `a` was computed in.
 * Apply the result with spx_factors_solve and release it with spx_factors_destroy. */
sprax_status spx_dense_create(const sprax_csr *a, bool hermitian, double tolerance,
                              spx_factors **f);

#endif
