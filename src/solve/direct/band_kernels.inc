/* Band elimination with partial pivoting (Golub and Van Loan 2013, section 4.3), applied to A^T so
 * that it runs along A's rows. The diagonal holds the pivots' reciprocals. */
#include "base/scope.h"
#include "base/status.h"
#include "kernel/instance.h"
#include "solve/direct/band_kernels.h"

/* row(band, i)[j] is entry (i, j). */
static scalar *row(const spx_band *band, int64_t i)
{
    return (scalar *)band->value + i * (spx_band_width(band) - 1) + band->left + band->right;
}

static void subtract(int64_t begin, int64_t end, scalar alpha, const scalar *restrict x,
                     scalar *restrict y)
{
    for (int64_t j = begin; j < end; j++) y[j] -= times(alpha, x[j]);
}

static scalar dot(int64_t begin, int64_t end, const scalar *x, const scalar *y)
{
    scalar sum = 0;
    for (int64_t j = begin; j < end; j++) sum += times(x[j], y[j]);
    return sum;
}

static scalar exchange(scalar *x, int64_t k, int64_t p)
{
    const scalar chosen = x[p];
    x[p] = x[k];
    return x[k] = chosen;
}

static int64_t row_end(const spx_band *band, int64_t k)
{
    return spx_min(k + band->right + 1, band->n);
}

static sprax_status factorise(const sprax_csr *a, spx_band *band)
{
    enum { POLLED_EVERY = 64 };
    const scalar *value = a->value;
    for (int64_t i = 0; i < band->n; i++) {
        band->height[i] = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) row(band, i)[a->col[k]] = value[k];
    }
    band->least_pivot = INFINITY;
    for (int64_t k = 0, last = 0; k < band->n; k++) {
        scalar *pivot = row(band, k);
        const int64_t end = row_end(band, k);
        int64_t p = k;
        for (int64_t j = k + 1; j < end; j++)
            if (rough_magnitude(pivot[j]) > rough_magnitude(pivot[p])) p = j;
        const real size = rough_magnitude(pivot[p]);
        band->least_pivot = size < band->least_pivot ? size : band->least_pivot;
        if (size == 0) break;
        band->swap[k] = (int32_t)p;
        const scalar inverse = 1 / exchange(pivot, k, p);
        pivot[k] = inverse;
        for (int64_t j = k + 1; j < end; j++) pivot[j] = times(pivot[j], inverse);
        last = spx_max(last, spx_min(p + band->left, band->n - 1));
        for (int64_t i = k + 1; i <= last; i++) {
            const scalar factor = exchange(row(band, i), k, p);
            if (factor == 0) continue;
            if (band->height[i] == 0) band->height[i] = (int32_t)(i - k);
            subtract(k + 1, end, factor, pivot, row(band, i));
        }
        if (k % POLLED_EVERY == POLLED_EVERY - 1) SPX_TRY(spx_poll_interrupt());
    }
    return SPRAX_OK;
}

static void solve(const spx_band *band, bool transpose, void *vector)
{
    scalar *x = vector;
    if (transpose) {
        for (int64_t k = 0; k < band->n; k++)
            subtract(k + 1, row_end(band, k), exchange(x, k, band->swap[k]), row(band, k), x);
        for (int64_t k = band->n - 1; k >= 0; k--) {
            x[k] = times(x[k], row(band, k)[k]);
            subtract(k - band->height[k], k, x[k], row(band, k), x);
        }
        return;
    }
    for (int64_t k = 0; k < band->n; k++)
        x[k] = times(x[k] - dot(k - band->height[k], k, row(band, k), x), row(band, k)[k]);
    for (int64_t k = band->n - 1; k >= 0; k--) {
        x[k] -= dot(k + 1, row_end(band, k), row(band, k), x);
        exchange(x, k, band->swap[k]);
    }
}

const spx_band_kernels SPX_INSTANCE = {factorise, solve};
