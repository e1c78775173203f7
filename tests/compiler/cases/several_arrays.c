/* Several indirections, into two arrays.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INDICES(c, 4);
    REALS(w, 5);
    REPEAT
    {
        /* remark: replicates x, replicates w */
        SPRAX_FORALL (i, d)
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]) - SPRAX_GET(x, c[i]) * SPRAX_GET(w, b[c[i]]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    free(c);
    FINISH(w);
    return 0;
}
