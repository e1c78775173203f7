/* Small dense LU and QR on raw column-major arrays, in single and double precision. They allocate
 * nothing, so parallel loops may call them. Only an interrupt makes one fail, and matrices of up
 * to SPX_DENSE_UNPOLLED rows are never interrupted. */
#ifndef SPX_SOLVE_DIRECT_DENSE_KERNELS_H
#define SPX_SOLVE_DIRECT_DENSE_KERNELS_H

#include "kernel/group.h"

enum { SPX_DENSE_UNPOLLED = 256 };

/* A P = Q R, with R on and above the diagonal of `a` and Q as reflectors below it. */
typedef struct {
    int64_t rows, cols;
    void *a;
    void *tau;      /* min(rows, cols) values */
    int32_t *order; /* column j of A P is column order[j] of A; NULL asks for no pivoting */
    int64_t rank;
} spx_dense_qr;

typedef struct {
    /* P A = L U in place; step k swaps rows k and swap[k]. `ratio` receives the smallest pivot's
     * magnitude over the largest's, which is 0 where there are no factors. */
    sprax_status (*lu)(int64_t n, void *a, int32_t *swap, double *ratio);
    /* x = A^-1 x, or A^-H x. */
    void (*lu_solve)(int64_t n, const void *lu, const int32_t *swap, bool adjoint, void *x);
    /* Stops when no column is left that is longer than `tolerance` times the longest of A.
     * Entries must be far enough inside the type's range to be squared. */
    sprax_status (*qr)(spx_dense_qr *qr, double tolerance);
    /* x = Q x, or Q^H x, for x of `rows` values. */
    void (*apply_q)(const spx_dense_qr *qr, bool adjoint, void *x);
    /* x = U^-1 x, or U^-H x, for the leading upper triangle of order n. */
    void (*upper_solve)(int64_t n, const void *u, int64_t stride, bool adjoint, void *x);
} spx_dense_kernels;

extern const spx_kernel_group spx_dense_group;

#endif
