/* The loop writes the array that it reads.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V4 fails: may change SPRAX_GET(x */
        SPRAX_FORALL (i, d) SPRAX_AT(x, i) += SPRAX_GET(x, b[i]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
