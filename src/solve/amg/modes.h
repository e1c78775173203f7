/* The vectors that A nearly annihilates, which multigrid's coarse levels must represent. */
#ifndef SPX_SOLVE_AMG_MODES_H
#define SPX_SOLVE_AMG_MODES_H

#include "solve/amg/hierarchy.h"

/* Room for `rows` rows, zeroed and padded so that any row may be read as a full group. */
sprax_status spx_modes_allocate(sprax_type type, int64_t rows, int count, spx_modes *modes);

/* The unknowns a node: from the option, the coordinates or the pattern. `by_field` says
 * that they are no neighbours. */
sprax_status spx_block_size_of(const sprax_problem *problem, int *size, bool *by_field);

/* The caller's vectors; or the rigid-body modes of the coordinates; or a constant for each of a
 * node's unknowns. `from` says which, in words. */
sprax_status spx_modes_create(const sprax_problem *problem, int block_size, sprax_type type,
                              spx_modes *modes, const char **from);

#endif
