/* A call through a pointer has no known path.
 * counts: plain=0 inspections=1 replicating=4 prefetching=4 */
#include "case.h"

static void gather(reals x, reals y, const int *b)
{
    /* remark: replicates x | from other callers: optimised in batches */
    SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, b[i]);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INDICES(c, 4);
    void (*unknown)(reals, reals, const int *) = gather;
    REPEAT gather(x, y, b);
    REPEAT
    {
        unknown(y, x, c);
        shift_elsewhere(c);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    free(c);
    return 0;
}
