/* A guard that is itself remote.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(mask, 4);
    REPEAT
    {
        /* remark: in 2 passes */
        SPRAX_FORALL (i, d)
            for (int k = 0; k < 3; k++) {
                const int j = b[(i + k) % N];
                if (SPRAX_GET(mask, j) % 2) continue;
                SPRAX_AT(y, i) += SPRAX_GET(x, j);
            }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(mask);
    return 0;
}
