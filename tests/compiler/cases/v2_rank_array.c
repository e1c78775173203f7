/* Ranks read different arrays.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REALS(w, 5);
    reals const chosen = RANK % 2 ? x : w;
    REPEAT
    {
        /* remark: V2 fails: which array chosen is */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(chosen, b[i]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(w);
    return 0;
}
