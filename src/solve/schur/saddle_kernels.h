/* The typed loops that find a saddle point's blocks and build matrices from them. */
#ifndef SPX_SOLVE_SCHUR_SADDLE_KERNELS_H
#define SPX_SOLVE_SCHUR_SADDLE_KERNELS_H

#include "format/row_builder.h"
#include "kernel/group.h"
#include "solve/ranks/neighbourhood.h"

#include <sprax/plugin.h>

/* Flags for a row. With neither sign, its diagonal is zero or negligible. */
enum { SPX_ROW_POSITIVE = 1, SPX_ROW_NEGATIVE = 2, SPX_ROW_ALONE = 4 };

/* K with its rows and columns renumbered: the main block, then the constraints that the Schur
 * approximation treats as a field, then the border of those that it only scales. Among ranks, K is
 * a neighbourhood, and the counts include its ghosts. */
typedef struct {
    const sprax_csr *k;
    int64_t main, field;    /* how many of each; the border has the rest */
    int32_t *order, *place; /* new to old, and old to new */
    void *diagonal;         /* in the old order */
    spx_neighbourhood near;
} spx_split;

typedef struct {
    int64_t first, count;
} spx_range;

/* scale K(rows, cols) diag(weight) or, given `through` = K(via, cols),
 * scale K(rows, cols) + K(rows, via) diag(weight) K(via, cols), with its diagonal times 1 + boost.
 * Ranges and weights are in the new order. */
typedef struct {
    spx_range rows, cols, via;
    const sprax_csr *through;
    const void *weight; /* may be NULL without `through` */
    double scale, boost;
} spx_block;

typedef struct {
    const spx_split *split;
    const spx_block *block;
} spx_split_block_job;

/* Each works on rows [begin, end). */
typedef struct {
    void (*diagonal)(const sprax_csr *k, int64_t begin, int64_t end, void *d);
    void (*classify)(const sprax_csr *k, const void *d, int64_t begin, int64_t end, uint8_t *flags);
    /* Whether this entry, in row i, is more than noise and has k_ji = -conj(k_ij). */
    bool (*is_skew)(const sprax_csr *k, int64_t i, int64_t entry);
    /* y_i = factor / x_i, or 0 where that is not finite. */
    void (*invert)(int64_t n, double factor, const void *x, void *y);
    /* In the new order, sum_i = the sum of k_ij weight_j k_ji over j in `via`. */
    void (*round_trips)(const spx_split *split, spx_range via, const void *weight, int64_t begin,
                        int64_t end, void *sum);
    /* For spx_row_job, on an spx_split_block_job. Rows come unsorted. */
    void (*block_rows)(const void *job, int64_t begin, int64_t end, spx_row_buffer *buffer);
} spx_saddle_kernels;

extern const spx_kernel_group spx_saddle_group;

static inline bool spx_range_holds(spx_range range, int64_t index)
{
    return index >= range.first && index < range.first + range.count;
}

#endif
