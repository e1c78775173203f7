/* Sums into remote elements keep their order.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: aggregates updates of y */
        SPRAX_FORALL (i, d) {
            SPRAX_ADD(y, b[i], SPRAX_AT(x, i));
            SPRAX_ADD(y, b[i] / 9, 0.1);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
