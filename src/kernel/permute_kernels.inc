#include "kernel/instance.h"
#include "kernel/permute_kernels.h"

static void gather(int64_t n, const int32_t *index, const void *input, void *output)
{
    const scalar *restrict x = input;
    scalar *restrict y = output;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        __builtin_prefetch(x + index[i + SPX_PERMUTE_AHEAD]);
        y[i] = x[index[i]];
    }
}

static void scatter(int64_t n, const int32_t *index, const void *input, void *output)
{
    const scalar *restrict x = input;
    scalar *restrict y = output;
#pragma GCC unroll 4
    for (int64_t i = 0; i < n; i++) {
        __builtin_prefetch(y + index[i + SPX_PERMUTE_AHEAD], 1);
        y[index[i]] = x[i];
    }
}

const spx_permute_kernels SPX_INSTANCE = {gather, scatter};
