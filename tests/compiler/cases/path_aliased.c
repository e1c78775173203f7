/* On one path the two arrays are the same.
 * counts: plain=4 inspections=1 replicating=4 */
#include "case.h"

static void gather(reals x, reals y, const int *b)
{
    /* remark: replicates x | V4 fails */
    SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, b[i]);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        gather(x, y, b);
        gather(x, x, b);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
