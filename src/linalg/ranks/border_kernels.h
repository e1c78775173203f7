/* Adding other ranks' terms to a product. */
#ifndef SPX_LINALG_RANKS_BORDER_KERNELS_H
#define SPX_LINALG_RANKS_BORDER_KERNELS_H

#include "kernel/group.h"

typedef struct {
    /* y[row[k] - low] += terms[k], for k in [begin, end). */
    void (*add_at)(int64_t begin, int64_t end, const int32_t *row, const void *terms, int64_t low,
                   void *y);
    /* y[i] += terms[start[i]] to terms[start[i + 1] - 1], for i in [0, n). */
    void (*add_runs)(int64_t n, const int64_t *start, const void *terms, void *y);
} spx_border_kernels;

extern const spx_kernel_group spx_border_group;

#endif
