#include "kernel/instance.h"
#include "kernel/smoother_kernels.h"

static void smooth(int64_t n, double momentum, double step, const void *d_, const void *b_,
                   const void *ax_, const void *x_, const void *previous_, void *next_)
{
    const scalar *restrict d = d_, *restrict b = b_, *restrict ax = ax_, *restrict x = x_;
    const scalar *previous = previous_;
    const real c = (real)step, m = (real)momentum;
    scalar *next = next_;
    if (!x)
        for (int64_t i = 0; i < n; i++) next[i] = c * times(d[i], b[i]);
    else if (!previous)
        for (int64_t i = 0; i < n; i++) next[i] = (1 + m) * x[i] + c * times(d[i], b[i] - ax[i]);
    else
        for (int64_t i = 0; i < n; i++)
            next[i] = x[i] + m * (x[i] - previous[i]) + c * times(d[i], b[i] - ax[i]);
}

const spx_smoother_kernels SPX_INSTANCE = {.smooth = smooth};
