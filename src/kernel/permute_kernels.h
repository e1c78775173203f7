/* Permuting a vector that is not in cache. No processor foresees a permutation, so these fetch
 * each element SPX_PERMUTE_AHEAD places early: `index` must run on that far past n. */
#ifndef SPX_KERNEL_PERMUTE_KERNELS_H
#define SPX_KERNEL_PERMUTE_KERNELS_H

#include "kernel/group.h"

enum { SPX_PERMUTE_AHEAD = 256 };

typedef struct {
    /* y_i = x[index[i]], and y[index[i]] = x_i */
    void (*gather)(int64_t n, const int32_t *index, const void *x, void *y);
    void (*scatter)(int64_t n, const int32_t *index, const void *x, void *y);
} spx_permute_kernels;

extern const spx_kernel_group spx_permute_group;

#endif
