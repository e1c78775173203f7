#define SPX_MOST_LANES 8
#include "base/hash.h"

#include "kernel/simd.h"
#include "solve/amg/coarsening_kernels.h"

#include "solve/amg/lanes.inc"

#include "solve/amg/bases.inc"
#include "solve/amg/links.inc"
#include "solve/amg/prolongator.inc"

/* A wave equation's row sums to about -(k h)^2 / 6 times its diagonal. Past this, a level that is
 * coarser still has fewer than six points a wavelength. */
static const real wavy = (real)0.04;

static inline real size_of(scalar a)
{
    return SPX_COMPLEX ? (real)sqrt((double)real_part(a) * real_part(a) +
                                    (double)imaginary_part(a) * imaginary_part(a))
                       : magnitude(a);
}

static spx_diagonal_facts invert_diagonal(const sprax_csr *a, int64_t begin, int64_t end,
                                          bool summed, void *d_, float *scale)
{
    const scalar *value = a->value;
    scalar *d = d_;
    real bound = 0;
    int64_t oscillating = 0;
    for (int64_t i = begin; i < end; i++) {
        const int64_t first = a->start[i], last = a->start[i + 1];
        int64_t left = 0;
        real total = 0;
        scalar sum = 0;
        for (int64_t k = first; k < last; k++) {
            left += a->col[k] < i;
            sum += value[k];
            total += size_of(value[k]);
        }
        const scalar diagonal =
            first + left < last && a->col[first + left] == i ? value[first + left] : 0;
        const real size = size_of(diagonal), inverse = 1 / (summed ? total : size);
        const bool usable = size > REAL_EPSILON * total && isfinite(inverse);
        d[i] = usable ? conjugate(diagonal) / size * inverse : 0;
        scale[i] = usable ? (float)(1 / REAL_FUNCTION(sqrt)(size)) : 0;
        if (usable) bound = larger(bound, total * inverse);
        oscillating += real_part(times(conjugate(diagonal), sum)) < -wavy * size * size;
    }
    return (spx_diagonal_facts){bound, oscillating};
}

static void fill_noise(int64_t first, int64_t begin, int64_t end, const float *scale, void *x)
{
    for (int64_t i = begin; i < end; i++)
        ((scalar *)x)[i] =
            scale[i] > 0 ? (real)(2 * spx_random_fraction(0, first + i) - 1) / scale[i] : 0;
}

const spx_coarsening_kernels SPX_INSTANCE = {
    .invert_diagonal = invert_diagonal,
    .weigh_links = weigh_links,
    .node_rows = node_rows,
    .factor_modes = factor_modes,
    .divide_modes = divide_modes,
    .prolongator_rows = prolongator_rows,
    .fill_noise = fill_noise,
};
