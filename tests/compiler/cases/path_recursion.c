/* A recursion with other indices at each level.
 * counts: plain=0 inspections=0 */
#include "case.h"

static void descend(reals x, reals y, const int *b, int depth)
{
    REPEAT
    {
        /* remark: P2 fails: may enter descend again */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, (b[i] + depth) % N);
        if (depth > 0) descend(y, x, b, depth - 1);
    }
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    descend(x, y, b, 1);
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
