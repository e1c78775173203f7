/* A sum of n products, taken in any order, errs by at most about n eps times the sum of their
 * magnitudes. Both sides err so, and products that underflow lose up to the least normal number. */
#include "kernel/instance.h"
#include "tune/check_kernels.h"

static void reference(const sprax_csr *a, const void *input, void *expected, void *slack)
{
    const scalar *value = a->value, *x = input;
    const real least_normal = REAL_FUNCTION(nextafter)(0, 1) / REAL_EPSILON;
    for (int64_t i = 0; i < a->rows; i++) {
        scalar sum = 0;
        real size = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const scalar term = times(value[k], x[a->col[k]]);
            sum += term;
            size += rough_magnitude(term);
        }
        const real terms = (real)(a->start[i + 1] - a->start[i] + 4);
        ((scalar *)expected)[i] = sum;
        ((real *)slack)[i] = 2 * terms * (REAL_EPSILON * size + least_normal);
    }
}

/* Where the magnitudes overflow, the order of summation decides the result, so any will do. */
static int64_t first_wrong(int64_t rows, const void *expected, const void *slack, const void *y)
{
    for (int64_t i = 0; i < rows; i++) {
        const real allowed = ((const real *)slack)[i];
        const scalar error = ((const scalar *)y)[i] - ((const scalar *)expected)[i];
        if (!(rough_magnitude(error) <= allowed) && isfinite(allowed)) return i;
    }
    return -1;
}

const spx_check_kernels SPX_INSTANCE = {reference, first_wrong};
