/* A jump into the serial loop passes its top.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int step = 0;
    goto inside;
    for (; step < STEPS; step++) {
        MIX(x, y);
    inside:;
        /* remark: P1 fails: a jump may enter */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
