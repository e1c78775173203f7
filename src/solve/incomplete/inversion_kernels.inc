/* Gauss-Jordan elimination in place, with partial pivoting on rows of equal size. */
#include "kernel/instance.h"
#include "solve/incomplete/inversion_kernels.h"

/* Rows are scaled to a largest entry of 1. Returns false if one is empty. */
static bool gather(const sprax_csr *a, int64_t first, int n, scalar *block, real *scale)
{
    const scalar *value = a->value;
    for (int i = 0; i < n; i++, block += n) {
        real largest = 0;
        for (int j = 0; j < n; j++) block[j] = 0;
        int64_t k = a->start[first + i];
        const int64_t end = a->start[first + i + 1];
        while (k < end && a->col[k] < first) k++;
        for (; k < end && a->col[k] < first + n; k++) {
            block[a->col[k] - first] = value[k];
            largest = rough_magnitude(value[k]) > largest ? rough_magnitude(value[k]) : largest;
        }
        scale[i] = 1 / largest;
        if (!isfinite(scale[i])) return false;
        for (int j = 0; j < n; j++) block[j] *= scale[i];
    }
    return true;
}

static void exchange_lines(ptrdiff_t n, ptrdiff_t step, scalar *x, scalar *y)
{
    for (ptrdiff_t j = 0; x != y && j < n * step; j += step) {
        const scalar kept = x[j];
        x[j] = y[j];
        y[j] = kept;
    }
}

static bool invert_block(ptrdiff_t n, scalar *block)
{
    ptrdiff_t swap[SPX_LARGEST_INVERTED];
    for (ptrdiff_t k = 0; k < n; k++) {
        scalar *pivot = block + k * n;
        ptrdiff_t best = k;
        for (ptrdiff_t i = k + 1; i < n; i++)
            if (rough_magnitude(block[i * n + k]) > rough_magnitude(block[best * n + k])) best = i;
        exchange_lines(n, 1, pivot, block + (swap[k] = best) * n);
        if (!(rough_magnitude(pivot[k]) > REAL_EPSILON)) return false;
        const scalar inverse = conjugate(pivot[k]) * (1 / squared_magnitude(pivot[k]));
        pivot[k] = 1;
        for (ptrdiff_t j = 0; j < n; j++) pivot[j] = times(pivot[j], inverse);
        for (scalar *row = block; row < block + n * n; row += n) {
            if (row == pivot) continue;
            const scalar factor = row[k];
            row[k] = 0;
            for (ptrdiff_t j = 0; j < n; j++) row[j] -= times(factor, pivot[j]);
        }
    }
    for (ptrdiff_t k = n - 1; k >= 0; k--) exchange_lines(n, n, block + k, block + swap[k]);
    return true;
}

static int64_t invert(const sprax_csr *a, int size, int64_t begin, int64_t end, sprax_csr *inverse)
{
    real scale[SPX_LARGEST_INVERTED];
    for (int64_t first = begin * size; first < end * size; first += size) {
        const int n = (int)spx_min(size, a->rows - first);
        scalar *value = inverse->value;
        int64_t at = first * size;
        if (!gather(a, first, n, value + at, scale) || !invert_block(n, value + at)) return first;
        for (int i = 0; i < n; i++) {
            inverse->start[first + i] = at;
            for (int j = 0; j < n; j++, at++) {
                inverse->col[at] = (int32_t)(first + j);
                value[at] *= scale[j];
            }
        }
    }
    return -1;
}

const spx_inversion_kernels SPX_INSTANCE = {invert};
