/* Null spaces: orthonormal columns, or a constant on each floating part of the matrix. */
#ifndef SPX_SOLVE_DRIVER_NULL_SPACE_H
#define SPX_SOLVE_DRIVER_NULL_SPACE_H

#include "linalg/matrix.h"
#include "solve/driver/floating.h"

typedef struct {
    sprax_vector *basis; /* or NULL, for parts */
    spx_floating parts;
    int64_t dimension;
} spx_null_space;

/* From the given columns, which must be independent, or for NULL from the constant vector. */
sprax_status spx_null_space_create(const sprax_matrix *a, const sprax_vector *columns,
                                   spx_null_space **space);

/* From the floating parts of A, of which there may be none. */
sprax_status spx_null_space_of_parts(const sprax_matrix *a, spx_null_space **space);

void spx_null_space_destroy(spx_null_space **space);

/* Takes the space's components out of one column. `removed`, unless NULL, receives their norm. */
sprax_status spx_null_space_remove(const spx_null_space *space, sprax_vector *x,
                                   long double *removed);

/* That norm alone. */
sprax_status spx_null_space_share(const spx_null_space *space, const sprax_vector *x,
                                  long double *norm);

#endif
