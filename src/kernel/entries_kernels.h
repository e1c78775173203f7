/* Loops that move a sparse matrix's entries about. Each works on rows [begin, end). */
#ifndef SPX_KERNEL_ENTRIES_KERNELS_H
#define SPX_KERNEL_ENTRIES_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

typedef struct {
    /* Deals entry (i, j) of A to place next[j]++ of b, as column i. */
    void (*deal)(const sprax_csr *a, int64_t begin, int64_t end, bool conjugate, int64_t *next,
                 const sprax_csr *b);
    /* Row i of b = row source[i] of A, or row i for NULL, with column j renamed new_col[j], or
     * kept for NULL, and sorted. Repeated columns add up, and -1 fills the room that leaves at the
     * row's end. b may be A. `keys` and `values` have room for the longest row. Returns the number
     * of entries that were merged away. */
    int64_t (*sort_rows)(const sprax_csr *a, const int32_t *source, const int32_t *new_col,
                         int64_t begin, int64_t end, uint64_t *keys, void *values,
                         const sprax_csr *b);
} spx_entries_kernels;

extern const spx_kernel_group spx_entries_group;

#endif
