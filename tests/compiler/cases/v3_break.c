/* A break ends the loop early.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: break */
        SPRAX_FORALL (i, d) {
            if (SPRAX_AT(y, i) > 0.2) break;
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
