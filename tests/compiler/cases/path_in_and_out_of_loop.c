/* One call repeats, and another does not.
 * counts: plain=0 inspections=1 replicating=4 prefetching=1 */
#include "case.h"

static void gather(reals x, reals y, const int *b)
{
    /* remark: P1 fails | replicates x */
    SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, b[i]);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    gather(y, x, b);
    REPEAT gather(x, y, b);
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
