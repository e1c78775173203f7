#include "kernel/instance.h"
#include "linalg/dense/scaling_kernels.h"

static inline double size_of(scalar a)
{
    return larger(REAL_FUNCTION(fabs)(real_part(a)), REAL_FUNCTION(fabs)(imaginary_part(a)));
}

static void row_maxima(const sprax_dense_info *a, double *r)
{
    for (int64_t i = 0; i < a->rows; i++) r[i] = 0;
    for (int64_t j = 0; j < a->cols; j++) {
        const scalar *column = (const scalar *)a->values + j * a->stride;
        for (int64_t i = 0; i < a->rows; i++) {
            const double size = isnan(rough_magnitude(column[i])) ? INFINITY : size_of(column[i]);
            r[i] = size > r[i] ? size : r[i];
        }
    }
}

static void column_maxima(const sprax_dense_info *a, const double *r, double *c)
{
    for (int64_t j = 0; j < a->cols; j++) {
        const scalar *column = (const scalar *)a->values + j * a->stride;
        double most = 0;
        for (int64_t i = 0; i < a->rows; i++) {
            const double size = r[i] * size_of(column[i]);
            most = size > most ? size : most;
        }
        c[j] = most;
    }
}

static void scale(const sprax_dense_info *a, const double *r, double *c)
{
    for (int64_t j = 0; j < a->cols; j++) {
        scalar *column = (scalar *)a->values + j * a->stride;
        const double factor = c[j];
        double sum = 0;
        for (int64_t i = 0; i < a->rows; i++) {
            column[i] = make_scalar((real)(r[i] * real_part(column[i]) * factor),
                                    (real)(r[i] * imaginary_part(column[i]) * factor));
            sum += size_of(column[i]);
        }
        c[j] = sum;
    }
}

const spx_scaling_kernels SPX_INSTANCE = {row_maxima, column_maxima, scale};
