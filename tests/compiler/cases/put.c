/* The last write of the highest rank stands.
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
        SPRAX_FORALL (i, d)
            if (i % 3) SPRAX_PUT(y, b[i] / 2, SPRAX_AT(x, i));
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
