/* The power method, for the rough eigenvalues that preconditioners are scaled by. */
#ifndef SPX_SOLVE_PRECOND_POWER_H
#define SPX_SOLVE_PRECOND_POWER_H

#include "linalg/matrix.h"

/* Values in [0, 1), the same every time. Their mean gives smooth eigenvectors a share. */
sprax_status spx_fill_with_noise(sprax_vector *x);

/* The size of the largest eigenvalue of M A, with the sign of its real part; a NULL M is the
 * identity. */
sprax_status spx_dominant_eigenvalue(const sprax_matrix *a, const sprax_matrix *m, int steps,
                                     long double *eigenvalue);

#endif
