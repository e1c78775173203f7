/* Continue and break, decided by the index array.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) {
            if (b[i] % 5 == 0) continue;
            for (int k = 0;; k++) {
                if (k > b[i] % 4) break;
                if (k == 1) continue;
                SPRAX_AT(y, i) += SPRAX_GET(x, b[(i + k) % N]);
            }
            if (SPRAX_AT(y, i) > 1) continue;
            SPRAX_AT(y, i) *= 2;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
