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

/* Where (j, i) is stored, or -1. Rows ask in ascending order, so it mostly follows the last one
 * found in row j; only the thread that owns row j remembers that. */
static int64_t find_mirror(const sprax_csr *a, int64_t i, int64_t j,
                           const spx_mirror_search *search)
{
    const bool owned = j < search->last;
    const int64_t start = a->start[j], end = a->start[j + 1];
    int64_t k = start + (owned ? search->matched[j] : 0);
    if (k == end || a->col[k] != i) {
        k = spx_first_column_from(a->col, k, end, i);
        if (k == end || a->col[k] != i) return -1;
    }
    if (owned) search->matched[j] = (int32_t)(k + 1 - start);
    return k;
}

static bool find_mirrors(const sprax_csr *a, int64_t begin, int64_t end, spx_mirror_search *search)
{
    const scalar *value = a->value;
    for (int64_t i = begin; i < end; i++) {
        const int64_t last = a->start[i + 1];
        const int64_t diagonal =
            spx_first_column_from(a->col, a->start[i] + search->matched[i], last, i);
        search->lower += diagonal - a->start[i];
        search->upper += last - diagonal - (diagonal < last && a->col[diagonal] == i);
        for (int64_t k = diagonal; k < last; k++) {
            const int64_t mirror = a->col[k] == i ? k : find_mirror(a, i, a->col[k], search);
            if (mirror < 0 || value[mirror] != (search->conjugate ? conjugate(value[k]) : value[k]))
                return false;
        }
    }
    return true;
}

const spx_csr_kernels SPX_INSTANCE = {rows, add_transposed, add, find_mirrors};
