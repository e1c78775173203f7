/* A function that knows its own name.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

static double weighted(reals x, int j)
{
    return SPRAX_GET(x, j) * sizeof __func__;
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: cannot be inlined */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = weighted(x, b[i]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
