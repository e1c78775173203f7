#ifndef SPX_SOLVE_PRECOND_COLUMNS_H
#define SPX_SOLVE_PRECOND_COLUMNS_H

#include "linalg/matrix.h"

/* d_j = 1 / the norm of column j, or 0 for a column of zeros, for this rank's columns. `spread` is
 * the ratio of the largest norm to the least of the others. Collective. */
sprax_status spx_invert_column_norms(const sprax_matrix *a, void *d, double *spread);

#endif
