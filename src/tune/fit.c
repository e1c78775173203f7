/* The active-set method of Lawson and Hanson (Solving Least Squares Problems, 1974, chapter 23).
 *
 * Models have few terms, so each step solves its free columns afresh by modified Gram-Schmidt
 * instead of updating a Householder factorisation: O(rows cols^2) a step. */
#include "tune/fit.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

/* A column that keeps less than this share of its length is a combination of the others. */
static const double DEPENDENT = 1e-11;

/* A row that leaves less than this is a combination of the others, but for rounding. */
static const double NO_NEW_DIRECTION = 1e-10;

typedef struct {
    int64_t rows;
    int cols;
    const double *a, *b;
    int *free_col, free_count; /* the columns allowed to be positive, in order of entry */
    double *q, *r;             /* their QR factors, with b as a last column */
    double *z;                 /* their unconstrained solution */
    double *gradient;
} fit;

static double dot(int64_t n, const double *x, const double *y)
{
    double sum = 0;
    for (int64_t i = 0; i < n; i++) sum += x[i] * y[i];
    return sum;
}

/* Sets z, or returns false where the free columns are dependent. */
static bool solve_free(fit *f)
{
    const int n = f->free_count;
    const int64_t stride = f->cols + 1;
    for (int k = 0; k <= n; k++) {
        double *v = f->q + k * f->rows;
        for (int64_t i = 0; i < f->rows; i++)
            v[i] = k < n ? f->a[i * f->cols + f->free_col[k]] : f->b ? f->b[i] : 0;
        const double length = sqrt(dot(f->rows, v, v));
        for (int j = 0; j < k; j++) {
            const double *q = f->q + j * f->rows;
            const double along = f->r[j * stride + k] = dot(f->rows, q, v);
            for (int64_t i = 0; i < f->rows; i++) v[i] -= along * q[i];
        }
        if (k == n) break;
        const double kept = f->r[k * stride + k] = sqrt(dot(f->rows, v, v));
        if (!(kept > DEPENDENT * length)) return false;
        for (int64_t i = 0; i < f->rows; i++) v[i] /= kept;
    }
    for (int k = n - 1; k >= 0; k--) {
        const double *row = f->r + k * stride;
        f->z[k] = (row[n] - dot(n - k - 1, row + k + 1, f->z + k + 1)) / row[k];
    }
    return true;
}

/* gradient = A^T (b - A x), with 0 for the free columns. */
static void find_gradient(fit *f, const double *x)
{
    memset(f->gradient, 0, (size_t)f->cols * sizeof *f->gradient);
    for (int64_t i = 0; i < f->rows; i++) {
        const double *row = f->a + i * f->cols;
        const double residual = f->b[i] - dot(f->cols, row, x);
        for (int j = 0; j < f->cols; j++) f->gradient[j] += row[j] * residual;
    }
    for (int k = 0; k < f->free_count; k++) f->gradient[f->free_col[k]] = 0;
}

/* Frees the column with the steepest gradient among those that would come out positive. */
static bool free_a_column(fit *f, const double *x)
{
    find_gradient(f, x);
    for (;;) {
        int best = 0;
        for (int j = 1; j < f->cols; j++)
            if (f->gradient[j] > f->gradient[best]) best = j;
        if (!(f->gradient[best] > 0)) return false;
        f->free_col[f->free_count++] = best;
        if (solve_free(f) && f->z[f->free_count - 1] > 0) return true;
        f->free_count--;
        f->gradient[best] = 0;
    }
}

/* Moves x towards z until a value reaches 0, and binds that column. Returns whether z is reached.
 */
static bool step_towards_solution(fit *f, double *x)
{
    double step = 1;
    int blocking = -1;
    for (int k = 0; k < f->free_count; k++) {
        const double now = x[f->free_col[k]];
        if (f->z[k] <= 0 && now / (now - f->z[k]) <= step) {
            step = now / (now - f->z[k]);
            blocking = k;
        }
    }
    int kept = 0;
    for (int k = 0; k < f->free_count; k++) {
        const int j = f->free_col[k];
        x[j] = k == blocking ? 0 : fmax(0, x[j] + step * (f->z[k] - x[j]));
        if (x[j] > 0) f->free_col[kept++] = j;
    }
    f->free_count = kept;
    return blocking < 0;
}

/* Release it either way. */
static bool allocate(fit *f)
{
    const size_t line = (size_t)(f->cols + 1) * sizeof(double);
    f->free_col = spx_alloc(f->cols, sizeof *f->free_col);
    f->q = spx_alloc(f->rows, line);
    f->r = spx_alloc(f->cols, line);
    f->z = spx_alloc(f->cols, sizeof *f->z);
    f->gradient = spx_alloc(f->cols, sizeof *f->gradient);
    return f->free_col && f->q && f->r && f->z && f->gradient;
}

static sprax_status release(fit *f, bool allocated)
{
    spx_free(f->free_col);
    spx_free(f->q);
    spx_free(f->r);
    spx_free(f->z);
    spx_free(f->gradient);
    return allocated ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_fit_nonnegative(int64_t rows, int cols, const double *a, const double *b,
                                 double *x)
{
    fit f = {.rows = rows, .cols = cols, .a = a, .b = b};
    const bool allocated = allocate(&f);
    memset(x, 0, (size_t)cols * sizeof *x);
    /* The method ends in exact arithmetic; the limit stops a cycle among rounding errors. */
    for (int round = 0; allocated && round < 10 * cols && free_a_column(&f, x); round++)
        while (!step_towards_solution(&f, x) && solve_free(&f)) {
        }
    return release(&f, allocated);
}

double spx_fit_value(int cols, const double *row, const double *x)
{
    return dot(cols, row, x);
}

/* ||R^-T row||^2. */
sprax_status spx_fit_leverage(int64_t rows, int cols, const double *a, const double *x,
                              const double *row, double *leverage)
{
    fit f = {.rows = rows, .cols = cols, .a = a};
    const int64_t stride = cols + 1;
    if (!allocate(&f)) return release(&f, false);
    for (int j = 0; j < cols; j++)
        if (x[j] > 0) f.free_col[f.free_count++] = j;
    *leverage = solve_free(&f) ? 0 : NAN;
    for (int k = 0; k < f.free_count && !isnan(*leverage); k++) {
        f.z[k] = row[f.free_col[k]];
        for (int j = 0; j < k; j++) f.z[k] -= f.r[j * stride + k] * f.z[j];
        f.z[k] /= f.r[k * stride + k];
        *leverage += f.z[k] * f.z[k];
    }
    return release(&f, true);
}

/* v = row / scale, less its parts along the basis. Returns the length of what is left. */
static double reject(const fit *f, const double *scale, const double *row, double *v)
{
    for (int j = 0; j < f->cols; j++) v[j] = scale[j] > 0 ? row[j] / scale[j] : 0;
    for (int64_t k = 0; k < 2 * (int64_t)f->free_count; k++) { /* twice, against cancellation */
        const double *q = f->r + k % f->free_count * f->cols, along = dot(f->cols, q, v);
        for (int j = 0; j < f->cols; j++) v[j] -= along * q[j];
    }
    return sqrt(dot(f->cols, v, v));
}

/* With columns of unit length, `r` gathers an orthonormal basis of the rows. */
sprax_status spx_fit_determines(int64_t rows, int cols, const double *a, const double *row,
                                bool *determined)
{
    fit f = {.cols = cols};
    if (!allocate(&f)) return release(&f, false);
    double *scale = f.gradient;
    *determined = true;
    for (int j = 0; j < cols; j++) {
        scale[j] = 0;
        for (int64_t i = 0; i < rows; i++) scale[j] = hypot(scale[j], a[i * cols + j]);
        if (scale[j] == 0 && row[j] != 0) *determined = false;
    }
    const double length = reject(&f, scale, row, f.z);
    for (int64_t i = 0; i < rows && f.free_count < cols; i++) {
        double *v = f.r + (int64_t)f.free_count * cols;
        const double left = reject(&f, scale, a + i * cols, v);
        if (!(left > NO_NEW_DIRECTION)) continue;
        for (int j = 0; j < cols; j++) v[j] /= left;
        f.free_count++;
    }
    if (reject(&f, scale, row, f.z) > sqrt(NO_NEW_DIRECTION) * length) *determined = false;
    return release(&f, true);
}
