/* Null spaces, held as orthonormal columns. */
#ifndef SPX_SOLVE_DRIVER_NULL_SPACE_H
#define SPX_SOLVE_DRIVER_NULL_SPACE_H

#include "linalg/matrix.h"

/* From the given columns, which must be independent, or for NULL from the constant vector. */
sprax_status spx_null_space_create(const sprax_matrix *a, const sprax_vector *columns,
                                   sprax_vector **basis);

/* Takes the basis's components out of one column. `removed`, unless NULL, receives their norm. */
sprax_status spx_null_space_remove(const sprax_vector *basis, sprax_vector *x,
                                   long double *removed);

/* That norm alone. */
sprax_status spx_null_space_share(const sprax_vector *basis, const sprax_vector *x,
                                  long double *norm);

#endif
