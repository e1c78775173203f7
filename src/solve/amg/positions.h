/* The nodes' positions, recovered from a stiffness matrix alone. */
#ifndef SPX_SOLVE_AMG_POSITIONS_H
#define SPX_SOLVE_AMG_POSITIONS_H

#include "linalg/matrix.h"

/* One row a node and one column an axis, right up to a shift and a slowly varying factor, which is
 * all that local rotations need. NULL where A, with `axes` unknowns a node, has no rotation that it
 * resists much less than other motions. `scale` A has entries of moderate size. */
sprax_status spx_recover_positions(const sprax_problem *problem, int axes, long double scale,
                                   sprax_vector **positions);

#endif
