/* Band elimination with partial pivoting (Golub and Van Loan 2013, section 4.3), applied to A^T so
 * that it runs along A's rows. The diagonal holds the pivots' reciprocals.
 *
 * A narrow band is bound by latency, so what one step hands to the next is kept in a register. */
#include "base/scope.h"
#include "base/status.h"
#include "kernel/instance.h"
#include "solve/direct/band_kernels.h"

#include <string.h>

enum { POLLED_EVERY = 1 << 20 }; /* multiplications */

/* row(band, i)[j] is entry (i, j). */
static scalar *row(const spx_band *band, int64_t i)
{
    return (scalar *)band->value + i * (spx_band_width(band) - 1) + band->left + band->right;
}

static bool is_tridiagonal(const spx_band *band)
{
    return band->left == 1 && band->right == 1;
}

static void load(const sprax_csr *a, int64_t begin, int64_t end, const spx_band *band)
{
    const scalar *value = a->value;
    const int64_t width = spx_band_width(band);
    memset((scalar *)band->value + begin * width, 0,
           (size_t)((end - begin) * width) * sizeof *value);
    for (int64_t i = begin; i < end; i++) {
        band->height[i] = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) row(band, i)[a->col[k]] = value[k];
    }
}

static void subtract(int64_t begin, int64_t end, scalar alpha, const scalar *restrict x,
                     scalar *restrict y)
{
    for (int64_t j = begin; j < end; j++) y[j] -= times(alpha, x[j]);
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

/* Step k, where `last` is the furthest row that earlier ones reached. Returns the pivot's size. */
static real eliminate(const spx_band *band, int64_t k, int64_t *last)
{
    scalar *pivot = row(band, k);
    const int64_t end = row_end(band, k);
    int64_t p = k;
    for (int64_t j = k + 1; j < end; j++)
        if (rough_magnitude(pivot[j]) > rough_magnitude(pivot[p])) p = j;
    const real size = rough_magnitude(pivot[p]);
    if (size == 0) return 0;
    band->swap[k] = (int32_t)p;
    const scalar inverse = 1 / exchange(pivot, k, p);
    pivot[k] = inverse;
    for (int64_t j = k + 1; j < end; j++) pivot[j] = times(pivot[j], inverse);
    *last = spx_max(*last, spx_min(p + band->left, band->n - 1));
    for (int64_t i = k + 1; i <= *last; i++) {
        const scalar factor = p == k ? row(band, i)[k] : exchange(row(band, i), k, p);
        if (factor == 0) continue;
        if (band->height[i] == 0) band->height[i] = (int32_t)(i - k);
        subtract(k + 1, end, factor, pivot, row(band, i));
    }
    return size;
}

/* Takes steps from k for as long as they exchange nothing. Returns the next. */
static int64_t eliminate_chain(spx_band *band, int64_t k, int64_t end)
{
    scalar *own = row(band, k) + k, diagonal = *own;
    real least = band->least_pivot;
    for (; k < end && rough_magnitude(own[1]) < rough_magnitude(diagonal); k++, own += 4) {
        least = rough_magnitude(diagonal) < least ? rough_magnitude(diagonal) : least;
        own[0] = 1 / diagonal;
        own[1] = times(own[1], own[0]);
        diagonal = own[4] - times(own[3], own[1]);
        band->swap[k] = (int32_t)k;
        if (band->height[k + 1] == 0) band->height[k + 1] = 1;
    }
    *own = diagonal;
    band->least_pivot = least;
    return k;
}

static sprax_status factorise(spx_band *band)
{
    const int64_t between_polls = 1 + POLLED_EVERY / ((band->left + 1) * (band->right + 1));
    band->least_pivot = INFINITY;
    for (int64_t k = 0, last = 0; k < band->n && band->least_pivot > 0;) {
        const int64_t end = spx_min(k + between_polls, band->n);
        for (; k < end && band->least_pivot > 0; k++) {
            if (is_tridiagonal(band) && last <= k + 1) k = eliminate_chain(band, k, end - 1);
            const real size = eliminate(band, k, &last);
            band->least_pivot = size < band->least_pivot ? size : band->least_pivot;
        }
        SPX_TRY(spx_poll_interrupt());
    }
    return SPRAX_OK;
}

/* x[k] less its row's products, nearest last, since `nearest` has only just been computed. */
static scalar reduced(const scalar *entry, const scalar *x, int64_t k, int64_t count, int direction,
                      scalar nearest)
{
    scalar sum = x[k];
    for (int64_t away = count; away > 1; away--)
        sum -= times(entry[k + direction * away], x[k + direction * away]);
    return count > 0 ? sum - times(entry[k + direction], nearest) : sum;
}

static void solve(const spx_band *shared, bool transpose, void *vector)
{
    const spx_band own = *shared, *band = &own; /* which no store can change */
    scalar *x = vector, latest = 0;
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
        x[k] = latest =
            times(reduced(row(band, k), x, k, band->height[k], -1, latest), row(band, k)[k]);
    for (int64_t k = band->n - 1; k >= 0; k--) {
        x[k] = latest = reduced(row(band, k), x, k, row_end(band, k) - k - 1, 1, latest);
        if (band->swap[k] != k) latest = exchange(x, k, band->swap[k]);
    }
}

const spx_band_kernels SPX_INSTANCE = {load, factorise, solve};
