/* Products of CSR arrays with row-major arrays, each of whose rows holds `width` scalars. */
#ifndef SPX_KERNEL_WIDE_KERNELS_H
#define SPX_KERNEL_WIDE_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

typedef struct {
    /* Rows [begin, end) of y = A x. */
    void (*rows)(const sprax_csr *a, int64_t begin, int64_t end, int64_t width, const void *x,
                 void *y);
    /* y_j += a_ij x_i, or conj(a_ij) x_i, over the entries of those rows of A. The array y starts
     * at scalar `low` of the whole. */
    void (*add_transposed)(const sprax_csr *a, int64_t begin, int64_t end, bool conjugate,
                           int64_t width, const void *x, int64_t low, void *y);
} spx_wide_kernels;

extern const spx_kernel_group spx_wide_group;

#endif
