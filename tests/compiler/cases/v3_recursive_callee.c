/* An access in a function that cannot be inlined.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

static double walk(reals x, const int *b, int at, int depth)
{
    return depth == 0 ? 0 : SPRAX_GET(x, b[at]) + walk(x, b, b[at], depth - 1);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: cannot be inlined */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = walk(x, b, (int)i, 2);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
