/* Parallel loops inside each other, on a path that is never taken.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

static void clear(reals v)
{
    /* remark: V2 fails: inside another parallel loop */
    SPRAX_FORALL (i, d) SPRAX_AT(v, i) = 0;
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V2 fails: collective call */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            if (b[i] < 0) clear(y);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
