/* Arrays that change places share one schedule.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        reals old = x;
        x = y;
        y = old;
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
