/* The typed loops of the preconditioners that work row by row. */
#ifndef SPX_SOLVE_PRECOND_ROWS_KERNELS_H
#define SPX_SOLVE_PRECOND_ROWS_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

typedef struct {
    /* d_i = 1 / a_ii, or 0 for a row of zeros. Returns the first row that has neither, or `end`.
     * `halo` holds the rest of the rows, or is NULL. */
    int64_t (*invert_diagonal)(const sprax_csr *a, const sprax_csr *halo, int64_t begin,
                               int64_t end, void *d);
    /* d_i = 1 / ||a_i||, or 0 for a row of zeros. */
    void (*invert_row_norms)(const sprax_csr *a, int64_t begin, int64_t end, void *d);
    /* d_j = the sum of the squares of column j of A / unit, and 0 only for a column of zeros. */
    void (*column_squares)(const sprax_csr *a, long double unit, void *d);
    /* d_j = 1 / (unit sqrt(d_j)) unless it is 0. Widens [least, most] to hold those roots. */
    void (*invert_roots)(int64_t n, long double unit, void *d, long double *least,
                         long double *most);
    /* Kaczmarz's projections onto a_i z = r_i, first row to last, added to z. */
    void (*project)(const sprax_csr *a, const void *d, const void *r, void *z);
    /* The transpose or adjoint of that map from z = 0, applied to w, which it uses up. */
    void (*project_back)(const sprax_csr *a, const void *d, bool adjoint, void *w, void *z);
} spx_rows_kernels;

extern const spx_kernel_group spx_rows_group;

#endif
