/* Finding the small dense blocks of a matrix. A node is a row of blocks. */
#ifndef SPX_FORMAT_BLOCK_SHAPE_H
#define SPX_FORMAT_BLOCK_SHAPE_H

#include "format/csr.h"
#include "kernel/block_kernels.h"

typedef struct {
    int rows, cols; /* 1 x 1 where larger blocks save nothing */
    double fill;    /* values stored, holes included, for each entry */
} spx_block_shape;

/* The shape that "blocks" would take: the one that stores least, judged from a sample. */
spx_block_shape spx_block_shape_of(const sprax_csr *a);

/* The same among square blocks, for "blocks+triangle" and for orderings. */
spx_block_shape spx_square_block_shape_of(const sprax_csr *a);

/* Goes through the blocks of one node, from left to right. */
typedef struct {
    const int32_t *col;
    const int64_t *end;
    int height, width;
    int32_t last_start; /* the last column that a block may start at, or -1 to align blocks */
    int64_t first[SPX_LARGEST_BLOCK], last[SPX_LARGEST_BLOCK]; /* each row's run in this block */
} spx_block_walk;

static inline spx_block_walk spx_block_walk_start(const sprax_csr *a, int64_t node, int height,
                                                  int width, bool aligned)
{
    spx_block_walk walk = {a->col,
                           a->start + node * height + 1,
                           height,
                           width,
                           aligned ? -1 : (int32_t)a->cols - width,
                           {0},
                           {0}};
    for (int r = 0; r < height; r++) walk.last[r] = a->start[node * height + r];
    return walk;
}

/* Moves to the next block and returns its first column, or -1 at the end. */
static inline int32_t spx_block_walk_next(spx_block_walk *walk)
{
    int64_t least = INT32_MAX;
    for (int r = 0; r < walk->height; r++)
        if (walk->last[r] < walk->end[r]) least = spx_min(least, walk->col[walk->last[r]]);
    if (least == INT32_MAX) return -1;

    const int32_t block = walk->last_start < 0 ? (int32_t)least / walk->width * walk->width
                                               : (int32_t)spx_min(least, walk->last_start);
    const int32_t limit = block + walk->width;
    for (int r = 0; r < walk->height; r++) {
        int64_t k = walk->first[r] = walk->last[r];
        const int64_t if_full = k + walk->width;
        if (if_full <= walk->end[r] && walk->col[if_full - 1] < limit)
            k = if_full;
        else
            while (k < walk->end[r] && walk->col[k] < limit) k++;
        walk->last[r] = k;
    }
    return block;
}

#endif
