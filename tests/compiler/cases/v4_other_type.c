/* A store of another type cannot change the indices, wherever it goes.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

static void *zeros(size_t size)
{
    return calloc(N, size);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    int *b = zeros(sizeof *b);
    double *trace = zeros(sizeof *trace);
    for (int k = 0; k < N; k++) b[k] = scatter(k, 1);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            trace[i] = SPRAX_AT(y, i);
        }
        MIX(x, y);
    }
    record(trace, N * sizeof *trace);
    free(trace);
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
