/* Three levels of remote indices.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(p, 4);
    INTEGERS(q, 5);
    REPEAT
    {
        /* remark: in 3 passes */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, SPRAX_GET(p, SPRAX_GET(q, b[i])));
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(p);
    FINISH(q);
    return 0;
}
