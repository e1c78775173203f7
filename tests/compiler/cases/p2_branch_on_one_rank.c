/* One rank changes its indices once, and all inspect again.
 * counts: plain=0 inspections=2 replicating=4 */
#include "case.h"

static void adapt(int *b, int step)
{
    if (step == 1 && RANK == 1)
        for (int k = 0; k < N; k++) b[k] = N - 1 - b[k];
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: and again after */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        MIX(x, y);
        adapt(b, step);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
