/* The classic formats (Saad 2003, section 3.4): one portable loop each. */
#ifndef SPX_KERNEL_CLASSIC_KERNELS_H
#define SPX_KERNEL_CLASSIC_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

typedef struct {
    int32_t *row, *col;
    void *value;
} spx_coo;

/* Entry k of row i is in slot k * stride + i. Column -1 marks padding. */
typedef struct {
    int64_t stride, width;
    int32_t *col;
    void *value;
} spx_ell;

/* Rows are sorted by falling length. Entry k of the row in place p is in slot start[k] + p. */
typedef struct {
    int64_t width;
    int64_t *start; /* width + 1 */
    int32_t *row;   /* by place */
    int32_t *col;
    void *value;
} spx_jds;

/* A `fill` copies rows, or places, [begin, end) of A. Rows of a product are written from y[0]. */
typedef struct {
    /* y[row - low] += value x[col], over entries [begin, end). */
    void (*coo_add)(const spx_coo *m, int64_t begin, int64_t end, const void *x, int64_t low,
                    void *y);
    void (*ell_fill)(const sprax_csr *a, int64_t begin, int64_t end, const spx_ell *m);
    void (*ell_rows)(const spx_ell *m, int64_t begin, int64_t end, const void *x, void *y);
    void (*jds_fill)(const sprax_csr *a, int64_t begin, int64_t end, const spx_jds *m);
    /* Writes the rows in those places, each where it belongs in all of y. */
    void (*jds_places)(const spx_jds *m, int64_t begin, int64_t end, const void *x, void *y);
    void (*dense_fill)(const sprax_csr *a, int64_t begin, int64_t end, void *value);
    void (*dense_rows)(const void *value, int64_t cols, int64_t begin, int64_t end, const void *x,
                       void *y);
} spx_classic_kernels;

extern const spx_kernel_group spx_classic_group;

#endif
