/* Products with a bundle: SPRAX_BUNDLE vectors whose elements are interleaved, so that one vector
 * load fetches what an entry needs of them all. */
#ifndef SPX_KERNEL_BUNDLE_KERNELS_H
#define SPX_KERNEL_BUNDLE_KERNELS_H

#include "kernel/block_kernels.h"
#include "kernel/sell_kernels.h"

/* Some vectors, stored one after the other. Row i of their bundle is their row order[i], or row i
 * for a NULL order. */
typedef struct {
    void *values;
    int64_t length;
    int count; /* at most SPRAX_BUNDLE; the rest of a bundle is zeros */
    const int32_t *order;
} spx_columns;

typedef struct {
    /* Each moves rows [begin, end) of the bundle, which start at bundle[0]. The first returns
     * whether all are finite. */
    bool (*interleave)(const spx_columns *x, int64_t begin, int64_t end, void *bundle);
    void (*separate)(const void *bundle, int64_t begin, int64_t end, const spx_columns *y);
    /* The twins of those in csr_kernels.h, sell_kernels.h and block_kernels.h. Among carried sums,
     * a node takes a bundle for each of its rows. */
    void (*csr_rows)(const sprax_csr *a, int64_t begin, int64_t end, const void *x, void *y);
    void (*add_slices)(spx_window *window, const void *x, void *y);
    void (*finish_slices)(int64_t n, const void *sums, const void *diagonal, const void *x,
                          void *y);
    void (*multiply_blocks)(const spx_blocks *m, int64_t begin, int64_t end, const void *x,
                            void *sums, void *y);
} spx_bundle_kernels;

extern const spx_kernel_group spx_bundle_group;

#endif
