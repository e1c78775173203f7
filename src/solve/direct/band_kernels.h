/* LU of a band matrix, in double precision. */
#ifndef SPX_SOLVE_DIRECT_BAND_KERNELS_H
#define SPX_SOLVE_DIRECT_BAND_KERNELS_H

#include "kernel/group.h"

#include <sprax/plugin.h>

/* Row i holds columns i - left - right to i + right: the extra room on the left takes the fill that
 * exchanging columns brings. */
typedef struct {
    int64_t n, left, right;
    void *value;
    int32_t *swap;   /* step k exchanges columns k and swap[k] */
    int32_t *height; /* how far back each row reaches */
    double least_pivot;
} spx_band;

static inline int64_t spx_band_width(const spx_band *band)
{
    return band->left + 2 * band->right + 1;
}

typedef struct {
    void (*load)(const sprax_csr *a, int64_t begin, int64_t end, const spx_band *band);
    /* Stops at a zero pivot. Only an interrupt fails. */
    sprax_status (*factorise)(spx_band *band);
    /* x = A^-1 x, or A^-T x. */
    void (*solve)(const spx_band *band, bool transpose, void *x);
} spx_band_kernels;

extern const spx_kernel_group spx_band_group;

#endif
