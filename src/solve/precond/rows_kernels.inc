#include "kernel/instance.h"
#include "solve/precond/rows_kernels.h"

static real largest_in_row(const sprax_csr *a, int64_t i)
{
    const scalar *value = a->value;
    real largest = 0;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
        largest = REAL_FUNCTION(fmax)(largest, magnitude(value[k]));
    return largest;
}

static int64_t invert_diagonal(const sprax_csr *a, const sprax_csr *halo, int64_t begin,
                               int64_t end, void *inverse)
{
    const scalar *value = a->value;
    scalar *d = inverse;
    for (int64_t i = begin; i < end; i++) {
        int64_t k = a->start[i];
        while (k < a->start[i + 1] && a->col[k] < i) k++;
        const bool stored = k < a->start[i + 1] && a->col[k] == i && value[k] != 0;
        d[i] = stored ? 1 / value[k] : 0;
        if (stored ? !isfinite(rough_magnitude(d[i])) : largest_in_row(a, i) > 0) return i;
        if (!stored && halo && largest_in_row(halo, i) > 0) return i;
    }
    return end;
}

static void invert_row_norms(const sprax_csr *a, int64_t begin, int64_t end, void *inverse)
{
    const scalar *value = a->value;
    scalar *d = inverse;
    for (int64_t i = begin; i < end; i++) {
        const real largest = largest_in_row(a, i);
        d[i] = 0;
        if (!isnormal(largest)) continue;
        real sum = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            sum += squared_magnitude(value[k] / largest);
        d[i] = 1 / largest / REAL_FUNCTION(sqrt)(sum);
    }
}

static void column_squares(const sprax_csr *a, long double unit, void *squares)
{
    const scalar *value = a->value;
    const real least_square = REAL_FUNCTION(nextafter)(0, 1) / REAL_EPSILON;
    scalar *d = squares;
    for (int64_t j = 0; j < a->cols; j++) d[j] = 0;
    for (int64_t k = 0; k < a->start[a->rows]; k++)
        if (value[k] != 0) d[a->col[k]] += least_square + squared_magnitude(value[k] / (real)unit);
}

static void invert_roots(int64_t n, long double unit, void *squares, long double *least,
                         long double *most)
{
    scalar *d = squares;
    for (int64_t j = 0; j < n; j++) {
        const real norm = REAL_FUNCTION(sqrt)(real_part(d[j]));
        if (norm == 0) continue;
        d[j] = 1 / (real)unit / norm;
        if (norm > *most) *most = norm;
        if (norm < *least) *least = norm;
    }
}

static scalar conjugate_if(bool wanted, scalar a)
{
    return wanted ? conjugate(a) : a;
}

static scalar row_times(const sprax_csr *a, int64_t i, bool conjugated, const scalar *x)
{
    const scalar *value = a->value;
    scalar sum = 0;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
        sum += times(conjugate_if(conjugated, value[k]), x[a->col[k]]);
    return sum;
}

/* x += step (unit a_i)^T. The row is made a unit vector first, so that no square is formed. */
static void add_row(const sprax_csr *a, int64_t i, bool conjugated, real unit, scalar step,
                    scalar *x)
{
    const scalar *value = a->value;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
        x[a->col[k]] += times(unit * conjugate_if(conjugated, value[k]), step);
}

static void project(const sprax_csr *a, const void *inverse, const void *right, void *z)
{
    const scalar *d = inverse, *r = right;
    for (int64_t i = 0; i < a->rows; i++) {
        const real unit = real_part(d[i]);
        add_row(a, i, true, unit, unit * (r[i] - row_times(a, i, false, z)), z);
    }
}

static void project_back(const sprax_csr *a, const void *inverse, bool adjoint, void *w, void *out)
{
    const scalar *d = inverse;
    scalar *z = out;
    for (int64_t i = a->rows - 1; i >= 0; i--) {
        const real unit = real_part(d[i]);
        const scalar along = unit * row_times(a, i, !adjoint, w);
        add_row(a, i, adjoint, unit, -along, w);
        z[i] = unit * along;
    }
}

const spx_rows_kernels SPX_INSTANCE = {invert_diagonal, invert_row_norms, column_squares,
                                       invert_roots,    project,          project_back};
