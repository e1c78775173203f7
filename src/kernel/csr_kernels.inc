#include "kernel/csr_kernels.h"
#include "kernel/instance.h"

static void rows(const sprax_csr *a, int64_t begin, int64_t end, const void *input, void *output)
{
    const scalar *restrict value = a->value, *restrict x = input;
    const int32_t *restrict col = a->col;
    scalar *restrict y = output;
    for (int64_t i = begin; i < end; i++) {
        scalar sum = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) sum += times(value[k], x[col[k]]);
        y[i - begin] = sum;
    }
}

static void add_transposed(const sprax_csr *a, int64_t begin, int64_t end, bool adjoint,
                           const void *input, int64_t low, void *output)
{
    const scalar *restrict value = a->value, *restrict x = input;
    const int32_t *restrict col = a->col;
    scalar *restrict y = output;
    for (int64_t i = begin; i < end; i++) {
        const scalar factor = x[i];
        for (int64_t k = a->start[i], last = a->start[i + 1]; k < last; k++)
            y[col[k] - low] += times(adjoint ? conjugate(value[k]) : value[k], factor);
    }
}

static void add(int64_t n, const void *input, void *output)
{
    const real *restrict x = input;
    real *restrict y = output;
    for (int64_t i = 0; i < n * REALS_PER_SCALAR; i++) y[i] += x[i];
}

const spx_csr_kernels SPX_INSTANCE = {rows, add_transposed, add};
