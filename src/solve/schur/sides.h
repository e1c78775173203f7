/* The blocks of a split matrix as vectors and matrices see them, on one process or among ranks. */
#ifndef SPX_SOLVE_SCHUR_SIDES_H
#define SPX_SOLVE_SCHUR_SIDES_H

#include "solve/schur/split.h"

/* A run of roles: its indices in the split's order, ghosts included, and the vectors over it. */
typedef struct {
    spx_range range;
    bool is_main;
    spx_extent extent; /* holds a reference */
} spx_side;

/* Finds the extent of a side. The main block keeps the order of the caller's global indices, so
 * that its nodes stay whole. */
sprax_status spx_side_create(const sprax_matrix *k, const spx_split *split, spx_side *side);
void spx_extent_release(spx_extent *extent);

/* This rank's rows of a block, as a matrix. It takes over `block` even on failure. */
sprax_status spx_sides_matrix(const spx_split *split, const spx_side *rows, const spx_side *cols,
                              sprax_csr *block, const sprax_options *options, sprax_matrix **a);

/* This rank's values, out of those for all of the split in its order. */
sprax_status spx_side_vector(const spx_split *split, const spx_side *side, const void *values,
                             sprax_vector **x);

/* Replaces the ghosts' values, in the split's order, by their owners'. */
sprax_status spx_split_fill(const spx_split *split, size_t item_size, void *items);

/* This rank's own rows in the split's order. */
sprax_status spx_split_own_order(const spx_split *split, int32_t **order);

#endif
