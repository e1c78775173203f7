#ifndef SPX_SOLVE_INCOMPLETE_SEAM_H
#define SPX_SOLVE_INCOMPLETE_SEAM_H

#include "solve/incomplete/triangles.h"

/* Sets m's parts, first_step and row, and writes each row's step. It uses fewer parts than it may
 * where the seam, which one thread works on, would grow too long. */
sprax_status spx_cut_into_segments(const sprax_csr *a, int most_parts, spx_triangles *m,
                                   int32_t *step_of);

#endif
