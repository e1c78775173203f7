/* Products from CSR arrays. */
#ifndef SPX_KERNEL_CSR_KERNELS_H
#define SPX_KERNEL_CSR_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

typedef struct {
    /* y[i - begin] = row i of A times x, for i in [begin, end). */
    void (*rows)(const sprax_csr *a, int64_t begin, int64_t end, const void *x, void *y);
    /* y[j - low] += a_ij x_i, or conj(a_ij) x_i, over the entries of those rows. */
    void (*add_transposed)(const sprax_csr *a, int64_t begin, int64_t end, bool conjugate,
                           const void *x, int64_t low, void *y);
    /* y += x */
    void (*add)(int64_t n, const void *x, void *y);
} spx_csr_kernels;

extern const spx_kernel_group spx_csr_group;

#endif
