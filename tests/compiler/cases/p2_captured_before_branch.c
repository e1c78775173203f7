/* A variable holds the old value for one more execution.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int shift = 0;
    REPEAT
    {
        const int old = shift;
        if (step == 1) shift = 9;
        /* remark: P2 fails */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, (b[i] + old) % N);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
