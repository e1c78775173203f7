#include "kernel/instance.h"
#include "solve/direct/suitesparse/columns_kernels.h"

/* The adjoint of entries [begin, end), times x. */
static scalar dot(const spx_packed_columns *a, int64_t begin, int64_t end, const scalar *x)
{
    const scalar *value = a->value;
    scalar sum = 0;
    for (int64_t k = begin; k < end; k++) sum += times(conjugate(value[k]), x[a->row[k]]);
    return sum;
}

static void subtract(const spx_packed_columns *a, int64_t begin, int64_t end, scalar alpha,
                     scalar *x)
{
    const scalar *value = a->value;
    for (int64_t k = begin; k < end; k++) x[a->row[k]] -= times(alpha, value[k]);
}

static void reflect(const spx_packed_columns *h, const void *taus, bool adjoint, void *x)
{
    const scalar *tau = taus;
    for (int64_t step = 0; step < h->count; step++) {
        const int64_t j = adjoint ? step : h->count - 1 - step;
        const scalar along = dot(h, h->start[j], h->start[j + 1], x);
        subtract(h, h->start[j], h->start[j + 1],
                 times(adjoint ? conjugate(tau[j]) : tau[j], along), x);
    }
}

static void solve(const spx_packed_columns *r, const int32_t *pick, bool adjoint, void *vector)
{
    const scalar *value = r->value;
    scalar *x = vector;
    for (int64_t step = 0; step < r->count; step++) {
        const int64_t j = adjoint ? step : r->count - 1 - step;
        const int64_t first = r->start[pick[j]], diagonal = r->start[pick[j] + 1] - 1;
        if (adjoint) {
            x[j] = (x[j] - dot(r, first, diagonal, x)) / conjugate(value[diagonal]);
        } else if (x[j] != 0) {
            x[j] /= value[diagonal];
            subtract(r, first, diagonal, x[j], x);
        }
    }
}

const spx_columns_kernels SPX_INSTANCE = {reflect, solve};
