/* Gaussian elimination with partial pivoting, and Householder QR with column pivoting (Businger and
 * Golub 1965). The LU works on panels, so that a column is loaded once for four updates. The QR
 * recomputes the column lengths while it updates the columns, instead of downdating them. */
#include "base/scope.h"
#include "base/status.h"
#include "kernel/instance.h"
#include "solve/direct/dense_kernels.h"

enum { PANEL = 4 };

static void subtract_multiple(int64_t n, scalar alpha, const scalar *restrict x, scalar *restrict y)
{
    for (int64_t i = 0; i < n; i++) y[i] -= times(alpha, x[i]);
}

/* x^H y */
static scalar dot(int64_t n, const scalar *x, const scalar *y)
{
    scalar sum[4] = {0};
    int64_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (int l = 0; l < 4; l++) sum[l] += times(conjugate(x[i + l]), y[i + l]);
    for (; i < n; i++) sum[0] += times(conjugate(x[i]), y[i]);
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

static void exchange(scalar *x, scalar *y)
{
    const scalar kept = *x;
    *x = *y;
    *y = kept;
}

static sprax_status poll(int64_t rows)
{
    return rows > SPX_DENSE_UNPOLLED ? spx_poll_interrupt() : SPRAX_OK;
}

/* Applies the eliminations of columns [first, end) to the column y. */
static void eliminate(int64_t n, const scalar *a, int64_t first, int64_t end, scalar *restrict y)
{
    const bool full = end - first == PANEL;
    for (int64_t k = first; k < end; k++)
        subtract_multiple((full ? end : n) - k - 1, y[k], a + k * n + k + 1, y + k + 1);
    if (!full) return;
    const scalar *l = a + first * n;
    const scalar u[PANEL] = {y[first], y[first + 1], y[first + 2], y[first + 3]};
    for (int64_t i = end; i < n; i++)
        y[i] -= (times(u[0], l[i]) + times(u[1], l[n + i])) +
                (times(u[2], l[2 * n + i]) + times(u[3], l[3 * n + i]));
}

/* Brings column k's largest entry to the diagonal, divides by it, and returns its magnitude. */
static real pivot(int64_t n, scalar *a, int64_t k, int32_t *swap)
{
    scalar *column = a + k * n;
    int64_t best = k;
    for (int64_t i = k + 1; i < n; i++)
        if (rough_magnitude(column[i]) > rough_magnitude(column[best])) best = i;
    swap[k] = (int32_t)best;
    if (best != k)
        for (int64_t j = 0; j < n; j++) exchange(a + j * n + k, a + j * n + best);
    const scalar inverse = 1 / column[k];
    if (!isfinite(rough_magnitude(inverse))) return 0;
    for (int64_t i = k + 1; i < n; i++) column[i] = times(column[i], inverse);
    return rough_magnitude(column[k]);
}

static sprax_status lu(int64_t n, void *values, int32_t *swap, double *ratio)
{
    scalar *a = values;
    double smallest = INFINITY, largest = 0;
    *ratio = 0;
    for (int64_t first = 0; first < n; first += PANEL) {
        SPX_TRY(poll(n));
        const int64_t end = spx_min(first + PANEL, n);
        for (int64_t k = first; k < end; k++) {
            eliminate(n, a, first, k, a + k * n);
            const double size = pivot(n, a, k, swap);
            if (!(size > 0)) return SPRAX_OK;
            smallest = fmin(smallest, size);
            largest = fmax(largest, size);
        }
        for (int64_t j = end; j < n; j++) eliminate(n, a, first, end, a + j * n);
    }
    *ratio = n ? smallest / largest : 1;
    return SPRAX_OK;
}

static void upper_solve(int64_t n, const void *values, int64_t stride, bool adjoint, void *vector)
{
    const scalar *u = values;
    scalar *x = vector;
    if (adjoint) {
        for (int64_t k = 0; k < n; k++)
            x[k] = (x[k] - dot(k, u + k * stride, x)) / conjugate(u[k * stride + k]);
        return;
    }
    for (int64_t k = n - 1; k >= 0; k--) {
        x[k] /= u[k * stride + k];
        subtract_multiple(k, x[k], u + k * stride, x);
    }
}

static void lu_solve(int64_t n, const void *values, const int32_t *swap, bool adjoint, void *vector)
{
    const scalar *a = values;
    scalar *x = vector;
    if (adjoint) {
        upper_solve(n, a, n, true, x);
        for (int64_t k = n - 1; k >= 0; k--) x[k] -= dot(n - k - 1, a + k * n + k + 1, x + k + 1);
        for (int64_t k = n - 1; k >= 0; k--) exchange(x + k, x + swap[k]);
        return;
    }
    for (int64_t k = 0; k < n; k++) exchange(x + k, x + swap[k]);
    for (int64_t k = 0; k < n; k += PANEL) eliminate(n, a, k, spx_min(k + PANEL, n), x);
    upper_solve(n, a, n, false, x);
}

/* x = (I - tau v v^H) x, where v[0] stands for 1. */
static void reflect(int64_t n, const scalar *v, scalar tau, scalar *x)
{
    const scalar weight = times(tau, x[0] + dot(n - 1, v + 1, x + 1));
    x[0] -= weight;
    subtract_multiple(n - 1, weight, v + 1, x + 1);
}

static real length(int64_t n, const scalar *x)
{
    return REAL_FUNCTION(sqrt)(real_part(dot(n, x, x)));
}

/* Turns x, of length `size`, into R's diagonal entry and a reflector. Returns tau. */
static scalar make_reflector(int64_t n, real size, scalar *x)
{
    const real beta = real_part(x[0]) > 0 ? -size : size;
    const scalar tau = (beta - x[0]) / beta, inverse = 1 / (x[0] - beta);
    for (int64_t i = 1; i < n; i++) x[i] = times(x[i], inverse);
    x[0] = beta;
    return tau;
}

/* Applies reflector k, if k >= 0, to the columns after it, and returns the longest that is left. */
static int64_t update_columns(const spx_dense_qr *f, int64_t k)
{
    const int64_t m = f->rows;
    scalar *a = f->a;
    const scalar *tau = f->tau;
    int64_t best = k + 1;
    real longest = 0;
    for (int64_t j = k + 1; j < f->cols; j++) {
        if (k >= 0) reflect(m - k, a + k * m + k, conjugate(tau[k]), a + j * m + k);
        const real size = f->order ? length(m - k - 1, a + j * m + k + 1) : 0;
        if (size > longest) longest = size, best = j;
    }
    return best;
}

static sprax_status qr(spx_dense_qr *f, double tolerance)
{
    const int64_t m = f->rows;
    scalar *a = f->a, *tau = f->tau;
    for (int32_t j = 0; f->order && j < f->cols; j++) f->order[j] = j;
    int64_t best = update_columns(f, -1);
    double negligible = 0;
    for (f->rank = 0; f->rank < spx_min(m, f->cols); f->rank++) {
        SPX_TRY(poll(m));
        const int64_t k = f->rank;
        if (f->order && best != k) {
            for (int64_t i = 0; i < m; i++) exchange(a + k * m + i, a + best * m + i);
            const int32_t kept = f->order[k];
            f->order[k] = f->order[best];
            f->order[best] = kept;
        }
        const real size = length(m - k, a + k * m + k);
        if (k == 0) negligible = tolerance * size;
        if (!(size > negligible)) break;
        tau[k] = make_reflector(m - k, size, a + k * m + k);
        best = update_columns(f, k);
    }
    return SPRAX_OK;
}

static void apply_q(const spx_dense_qr *f, bool adjoint, void *vector)
{
    const scalar *a = f->a, *tau = f->tau;
    scalar *x = vector;
    for (int64_t step = 0; step < f->rank; step++) {
        const int64_t k = adjoint ? step : f->rank - 1 - step;
        reflect(f->rows - k, a + k * f->rows + k, adjoint ? conjugate(tau[k]) : tau[k], x + k);
    }
}

const spx_dense_kernels SPX_INSTANCE = {lu, lu_solve, qr, apply_q, upper_solve};
