/* A label in the body.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: goto */
        SPRAX_FORALL (i, d) {
            if (b[i] % 2) goto skip;
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        skip:
            SPRAX_AT(y, i) += 1;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
