/* The length of a row is hidden in a type.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

static void gather(reals x, reals y, int width, int rows[][width])
{
    /* remark: P2 fails: differ in length */
    SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, rows[i / 8][0]);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT gather(x, y, step + 1, (void *)b);
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
