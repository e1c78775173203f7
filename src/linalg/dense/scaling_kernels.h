/* The typed loops over a rank's part of a dense matrix. */
#ifndef SPX_LINALG_DENSE_SCALING_KERNELS_H
#define SPX_LINALG_DENSE_SCALING_KERNELS_H

#include "kernel/group.h"

#include <sprax/dense.h>

/* r and c have a value for each local row and column. */
typedef struct {
    /* r_i = max_j |a_ij|, or infinity for a row that is not finite. */
    void (*row_maxima)(const sprax_dense_info *a, double *r);
    /* c_j = max_i |r_i a_ij|. */
    void (*column_maxima)(const sprax_dense_info *a, const double *r, double *c);
    /* a_ij becomes r_i a_ij c_j, and c_j the sum of its column's magnitudes. */
    void (*scale)(const sprax_dense_info *a, const double *r, double *c);
} spx_scaling_kernels;

extern const spx_kernel_group spx_scaling_group;

#endif
