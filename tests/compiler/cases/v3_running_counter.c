/* An index that earlier iterations advance.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int next = 0;
    REPEAT
    {
        /* remark: V3 fails: earlier iterations change */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[next++ % N]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
