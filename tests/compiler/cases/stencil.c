/* Iterations that read no ghost run while the exchange is under way.
 * counts: plain=0 inspections=1 replicating=4 overlapped=384 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d)
            SPRAX_AT(y, i) =
                (i > 0 ? SPRAX_GET(x, i - 1) : 0) + (i + 1 < N ? SPRAX_GET(x, i + 1) : 0);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    return 0;
}
