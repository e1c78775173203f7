/* A table that is filled anew in each call.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

static void gather(reals x, reals y, int seed)
{
    int table[2] = {seed, 5};
    const int *b = table;
    /* remark: P2 fails */
    SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, scatter(i, b[i % 2]));
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    REPEAT gather(x, y, step);
    FINISH(x);
    FINISH(y);
    return 0;
}
