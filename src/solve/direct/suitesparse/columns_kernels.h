/* Loops over the factors that a sparse QR leaves as compressed columns. */
#ifndef SPX_SOLVE_DIRECT_SUITESPARSE_COLUMNS_KERNELS_H
#define SPX_SOLVE_DIRECT_SUITESPARSE_COLUMNS_KERNELS_H

#include "kernel/group.h"

typedef struct {
    int64_t count;
    const int64_t *start, *row;
    const void *value;
} spx_packed_columns;

typedef struct {
    /* x = Q x, or Q^H x, where Q is the product of the reflections I - tau_k h_k h_k^H. */
    void (*reflect)(const spx_packed_columns *h, const void *tau, bool adjoint, void *x);
    /* x = R^-1 x, or R^-H x, where R's column j is r's pick[j], and ends with its diagonal entry.
     */
    void (*solve)(const spx_packed_columns *r, const int32_t *pick, bool adjoint, void *x);
} spx_columns_kernels;

extern const spx_kernel_group spx_columns_group;

#endif
