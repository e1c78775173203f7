/* An affine function of the index array.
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
        SPRAX_FORALL (i, d)
            for (int k = 0; k < 3; k++) SPRAX_AT(y, i) += SPRAX_GET(x, 3 * (b[i] / 4) + k);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
