/* An array that is never used may be missing, and the original then runs.
 * counts: plain=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    reals w = NULL;
    REPEAT
    {
        /* remark: replicates w */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = w ? SPRAX_GET(w, b[i]) : SPRAX_GET(x, b[i]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
