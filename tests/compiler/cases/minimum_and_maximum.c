/* The other reductions.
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
        /* remark: aggregates updates of p, aggregates updates of y */
        SPRAX_FORALL (i, d) {
            SPRAX_KEEP_MIN(p, b[i], b[i] - (int)i - step);
            SPRAX_KEEP_MAX(y, b[i] / 3, 9 * SPRAX_AT(x, i));
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(p);
    return 0;
}
