/* Ranks come to different loops.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    const int first = RANK == 0;
    REPEAT
    {
        if (first) {
            /* remark: V2 fails: depends on the rank */
            SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        } else {
            /* remark: V2 fails */
            SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i] / 2);
        }
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
