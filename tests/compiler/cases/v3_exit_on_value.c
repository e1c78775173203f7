/* An inner loop ends on the value that it reads.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: decides whether */
        SPRAX_FORALL (i, d)
            for (int k = 0; k < 5; k++) {
                if (SPRAX_GET(x, b[(i + k) % N]) > 0.01) break;
                SPRAX_AT(y, i) += 1;
            }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
