/* Guarded accesses would be out of range without their guards.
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
            const int j = b[i] - 100;
            if (j >= 0)
                SPRAX_AT(y, i) = SPRAX_GET(x, j);
            else if (j < -50 && SPRAX_GET(x, -j) > 0.01)
                SPRAX_AT(y, i) = 2;
            SPRAX_AT(y, i) += j < 0 || SPRAX_GET(x, j / 2) > 0.01;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
