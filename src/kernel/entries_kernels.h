/* Loops that move a sparse matrix's entries about. Each works on rows [begin, end). */
#ifndef SPX_KERNEL_ENTRIES_KERNELS_H
#define SPX_KERNEL_ENTRIES_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

typedef struct {
    /* Deals entry (i, j) of A to place next[j >> shift]++ of b, as column i. Unless it is NULL, the
     * same place of `low` receives the bits of j that were shifted out. */
    void (*deal)(const sprax_csr *a, int64_t begin, int64_t end, bool conjugate, int shift,
                 int64_t *next, uint16_t *low, const sprax_csr *b);
    /* Deals the k-th of `count` entries to place next[low[k]]++ of b. */
    void (*deal_band)(int64_t count, const uint16_t *low, const int32_t *col, const void *value,
                      int64_t *next, const sprax_csr *b);
    /* Row i of b = row source[i] of A, or row i for NULL, with column j renamed new_col[j], or
     * kept for NULL, and sorted. Repeated columns add up, and -1 fills the room that leaves at the
     * row's end. `new_col` needs rows without repeats; without it and `source`, b may be A. `keys`
     * and `values` have room for the longest row. Returns the number of entries that were merged
     * away. */
    int64_t (*sort_rows)(const sprax_csr *a, const int32_t *source, const int32_t *new_col,
                         int64_t begin, int64_t end, uint64_t *keys, void *values,
                         const sprax_csr *b);
} spx_entries_kernels;

extern const spx_kernel_group spx_entries_group;

#endif
