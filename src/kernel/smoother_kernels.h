/* The update of a polynomial smoother, fused with the product that feeds it. */
#ifndef SPX_KERNEL_SMOOTHER_KERNELS_H
#define SPX_KERNEL_SMOOTHER_KERNELS_H

#include "kernel/group.h"

typedef struct {
    /* next_i = (1 + momentum) x_i - momentum previous_i + step d_i (b_i - ax_i). A NULL x stands
     * for zeros, in ax too; so does a NULL previous. `next` may be `previous`. */
    void (*smooth)(int64_t n, double momentum, double step, const void *d, const void *b,
                   const void *ax, const void *x, const void *previous, void *next);
} spx_smoother_kernels;

extern const spx_kernel_group spx_smoother_group;

#endif
