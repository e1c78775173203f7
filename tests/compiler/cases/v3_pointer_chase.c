/* Each index comes from the element before.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(p, 4);
    REPEAT
    {
        /* remark: V3 fails: decides whether */
        SPRAX_FORALL (i, d) {
            int j = b[i];
            for (int k = 0; k < 3; k++) j = SPRAX_GET(p, j);
            SPRAX_AT(y, i) += j;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(p);
    return 0;
}
