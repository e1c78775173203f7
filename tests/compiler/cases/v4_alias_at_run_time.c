/* Two names prove to be one array only when the loop begins.
 * counts: plain=2 replicating=2 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        reals to = step % 2 ? x : y;
        /* remark: replicates x */
        SPRAX_FORALL (i, d) SPRAX_AT(to, i) += SPRAX_GET(x, b[i]);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
