/* Inverting the diagonal blocks of a matrix. */
#ifndef SPX_SOLVE_INCOMPLETE_INVERSION_KERNELS_H
#define SPX_SOLVE_INCOMPLETE_INVERSION_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

enum { SPX_LARGEST_INVERTED = 256 };

typedef struct {
    /* Writes the rows of `inverse` for blocks [begin, end), of which only A's last may be smaller
     * than `size`. Returns the first row of a singular block, or -1. */
    int64_t (*invert)(const sprax_csr *a, int size, int64_t begin, int64_t end, sprax_csr *inverse);
} spx_inversion_kernels;

extern const spx_kernel_group spx_inversion_group;

#endif
