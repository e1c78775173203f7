/* Union-find with path halving. Each set's root is its first row, so one pass can number them. */
#include "solve/driver/floating.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"

#include <complex.h>
#include <math.h>

enum { ROUNDING_EPSILONS = 4, ROWS_A_POLL = 4096 };

static int32_t root_of(int32_t *parent, int32_t i)
{
    for (; parent[i] != i; i = parent[i]) parent[i] = parent[parent[i]];
    return i;
}

static long double rough_size(sprax_scalar value)
{
    return fabsl(creall(value)) + fabsl(cimagl(value));
}

/* Joins row i with the columns of its entries, and returns whether those sum to zero. */
static bool link_row(const sprax_csr *a, int32_t i, int32_t *parent)
{
    sprax_scalar sum = 0;
    long double total = 0;
    for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
        const sprax_scalar value = spx_scalar_load(a->type, a->value, k);
        if (value == 0) continue;
        sum += value;
        total += rough_size(value);
        const int32_t u = root_of(parent, i), v = root_of(parent, a->col[k]);
        parent[spx_max(u, v)] = (int32_t)spx_min(u, v);
    }
    return rough_size(sum) <= ROUNDING_EPSILONS * spx_type_epsilon(a->type) * total;
}

static sprax_status number_parts(const sprax_csr *a, int32_t *parent, int32_t *part, int64_t *count)
{
    for (int32_t i = 0; i < a->rows; i++) parent[i] = i;
    for (int32_t i = 0; i < a->rows; i++) {
        if (i % ROWS_A_POLL == 0) SPX_TRY(spx_poll_interrupt());
        part[i] = link_row(a, i, parent) ? 0 : -1;
    }
    for (int32_t i = 0; i < a->rows; i++)
        if (part[i] < 0) part[root_of(parent, i)] = -1;
    for (int32_t i = 0; i < a->rows; i++) {
        if (parent[i] != i)
            part[i] = part[parent[i]];
        else if (part[i] == 0)
            part[i] = (int32_t)(*count)++;
    }
    return SPRAX_OK;
}

sprax_status spx_floating_parts(const sprax_csr *a, int32_t *part, int64_t *count)
{
    int32_t *parent = spx_alloc(a->rows, sizeof *parent);
    *count = 0;
    const sprax_status status = parent ? number_parts(a, parent, part, count) : SPRAX_ERROR_MEMORY;
    spx_free(parent);
    return status;
}
