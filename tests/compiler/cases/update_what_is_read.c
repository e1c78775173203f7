/* Updates wait for the end of the loop, so it may read the same array.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(p, 4);
    REPEAT
    {
        /* remark: replicates p, aggregates updates of x, replicates x */
        SPRAX_FORALL (i, d) {
            const int j = SPRAX_GET(p, b[i]);
            SPRAX_ADD(x, j, SPRAX_GET(x, b[i]) / 4);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(p);
    return 0;
}
