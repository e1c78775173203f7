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
            v[i] = k < n ? f->a[i * f->cols + f->free_col[k]] : f->b[i];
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

sprax_status spx_fit_nonnegative(int64_t rows, int cols, const double *a, const double *b,
                                 double *x)
{
    const size_t line = (size_t)(cols + 1) * sizeof(double);
    fit f = {.rows = rows, .cols = cols, .a = a, .b = b};
    f.free_col = spx_alloc(cols, sizeof *f.free_col);
    f.q = spx_alloc(rows, line);
    f.r = spx_alloc(cols, line);
    f.z = spx_alloc(cols, sizeof *f.z);
    f.gradient = spx_alloc(cols, sizeof *f.gradient);
    const bool allocated = f.free_col && f.q && f.r && f.z && f.gradient;

    memset(x, 0, (size_t)cols * sizeof *x);
    /* The method ends in exact arithmetic; the limit stops a cycle among rounding errors. */
    for (int round = 0; allocated && round < 10 * cols && free_a_column(&f, x); round++)
        while (!step_towards_solution(&f, x) && solve_free(&f)) {
        }

    spx_free(f.free_col);
    spx_free(f.q);
    spx_free(f.r);
    spx_free(f.z);
    spx_free(f.gradient);
    return allocated ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}
