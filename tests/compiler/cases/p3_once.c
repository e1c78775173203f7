/* The array is redistributed once.
 * counts: plain=0 inspections=2 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    const sprax_distribution *other = distribution(1);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, b[i]);
        if (step == 1) SPRAX_CHECK(sprax_global_redistribute(x, other));
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
