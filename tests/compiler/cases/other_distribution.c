/* The arrays that are read lie otherwise than the loop.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    SPRAX_CHECK(sprax_global_redistribute(x, distribution(2)));
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, b[i]) * SPRAX_GET(x, i);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
