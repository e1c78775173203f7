#ifndef SPX_SOLVE_DRIVER_MIRROR_H
#define SPX_SOLVE_DRIVER_MIRROR_H

#include "linalg/matrix.h"
#include "solve/driver/survey_kernels.h"

/* The symmetry of a square matrix: exactly for a `step` of 0, and else as some entries of one row
 * in `step` show it. Collective. */
sprax_status spx_find_mirror(const sprax_matrix *a, int64_t step, spx_mirror *mirror);

#endif
