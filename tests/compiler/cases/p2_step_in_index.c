/* The index depends on the counter of the serial loop.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: P2 fails: step */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, (b[i] + step) % N);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
