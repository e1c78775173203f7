/* Which array is read depends on the iteration.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REALS(w, 5);
    REPEAT
    {
        /* remark: V4 fails: not known before the loop */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(i % 2 ? x : w, b[i]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(w);
    return 0;
}
