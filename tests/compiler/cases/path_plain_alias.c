/* On one path a plain output is the index array.
 * counts: plain=4 inspections=1 replicating=4 */
#include "case.h"

static void gather(reals x, reals y, const int *b, int *seen)
{
    /* remark: replicates x | V4 fails */
    SPRAX_FORALL (i, d) {
        SPRAX_AT(y, i) += SPRAX_GET(x, b[i]);
        seen[(i + 1) % N] = (int)i;
    }
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INDICES(c, 4);
    INDICES(e, 5);
    REPEAT
    {
        gather(x, y, b, c);
        gather(y, x, e, e);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    free(c);
    free(e);
    return 0;
}
