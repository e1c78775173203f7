/* The power method, for the rough eigenvalues that preconditioners are scaled by. */
#ifndef SPX_SOLVE_PRECOND_POWER_H
#define SPX_SOLVE_PRECOND_POWER_H

#include "linalg/matrix.h"

/* The size of the largest eigenvalue of M A, with the sign of its real part; a NULL M is the
 * identity. x and t are work vectors. The start is the same every time. */
sprax_status spx_dominant_eigenvalue(const sprax_matrix *a, const sprax_matrix *m, int steps,
                                     sprax_vector *x, sprax_vector *t, long double *eigenvalue);

#endif
