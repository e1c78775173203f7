/* Checking a format's product against the plain loop. */
#ifndef SPX_TUNE_CHECK_KERNELS_H
#define SPX_TUNE_CHECK_KERNELS_H

#include "kernel/group.h"

#include <sprax/format.h>

typedef struct {
    /* expected = A x, and in the real array `slack` the rounding error that each row may have. */
    void (*reference)(const sprax_csr *a, const void *x, void *expected, void *slack);
    /* The first row of y that is wrong, or -1. */
    int64_t (*first_wrong)(int64_t rows, const void *expected, const void *slack, const void *y);
} spx_check_kernels;

extern const spx_kernel_group spx_check_group;

#endif
