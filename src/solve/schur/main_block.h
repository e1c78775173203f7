/* Preconditioning the blocks of a saddle point, and keeping that work from matrix to matrix. */
#ifndef SPX_SOLVE_SCHUR_MAIN_BLOCK_H
#define SPX_SOLVE_SCHUR_MAIN_BLOCK_H

#include "solve/schur/parts.h"

/* The preconditioner that "inner.preconditioner" names, or multigrid, for a block on the diagonal.
 * The main block also gets its share of the problem's hints. */
sprax_status spx_schur_invert_block(const sprax_problem *problem, const spx_split *split,
                                    const spx_side *side, const spx_block *block,
                                    sprax_matrix **inverse);

/* `order` is spx_split_own_order's. */
sprax_status spx_schur_probe(const sprax_matrix *k, const int32_t *order, spx_extent main,
                             sprax_vector **probe);

/* Gives `now`, which has its diagonal and probe, all that `earlier` has if their probes differ by
 * less than `drift` and their diagonals in at most `changes` rows. */
sprax_status spx_schur_inherit(const spx_schur_main *earlier, double drift, int64_t changes,
                               spx_schur_main *now);

sprax_status spx_schur_find_theta(spx_schur_main *a);

#endif
