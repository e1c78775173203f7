#include "kernel/instance.h"
#include "linalg/ranks/border_kernels.h"

static void add_at(int64_t begin, int64_t end, const int32_t *row, const void *terms, int64_t low,
                   void *y)
{
    const scalar *restrict from = terms;
    scalar *restrict to = y;
    for (int64_t k = begin; k < end; k++) to[row[k] - low] += from[k];
}

static void add_runs(int64_t n, const int64_t *start, const void *terms, void *y)
{
    const scalar *restrict from = terms;
    scalar *restrict to = y;
    for (int64_t i = 0; i < n; i++)
        for (int64_t k = start[i]; k < start[i + 1]; k++) to[i] += from[k];
}

const spx_border_kernels SPX_INSTANCE = {.add_at = add_at, .add_runs = add_runs};
