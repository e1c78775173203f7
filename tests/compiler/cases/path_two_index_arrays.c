/* Each path keeps a schedule of its own, unless its indices are the same.
 * counts: plain=0 inspections=2 replicating=12 */
#include "case.h"

static void gather(reals x, reals y, const int *b)
{
    /* remark: replicates x */
    SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, b[i]);
}

static void twice(reals x, reals y, const int *b)
{
    gather(x, y, b);
    gather(y, x, b);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INDICES(c, 4);
    REPEAT
    {
        twice(x, y, b);
        gather(y, x, c);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    free(c);
    return 0;
}
