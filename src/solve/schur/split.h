/* Finding the blocks of a saddle point, and making matrices from them. */
#ifndef SPX_SOLVE_SCHUR_SPLIT_H
#define SPX_SOLVE_SCHUR_SPLIT_H

#include "solve/schur/saddle_kernels.h"

/* For a square K. Free the split even after a failure. `field` is 0 and `main` all the rows where
 * there are no constraints. Blocks can be made only if `for_blocks` is set. */
sprax_status spx_split_find(const sprax_matrix *k, bool for_blocks, spx_split *split);
void spx_split_free(spx_split *split);

/* Whether this index, in the new order, is the rank's own. */
static inline bool spx_split_owns(const spx_split *split, int64_t index)
{
    return spx_range_holds((spx_range){split->near.first, split->near.own}, split->order[index]);
}

/* Canonical, and all zeros on failure. */
sprax_status spx_split_block(const spx_split *split, const spx_block *block, sprax_csr *out);

/* sum_i = the sum of k_ij weight_j k_ji over j in `via`, for i in `rows`; all in the new order. */
void spx_split_round_trips(const spx_split *split, spx_range rows, spx_range via,
                           const void *weight, void *sum);

#endif
