/* The indices change between runs of the inner serial loop.
 * counts: plain=0 inspections=3 replicating=12 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    for (int mesh = 0; mesh < 3; mesh++) {
        REPEAT
        {
            /* remark: replicates x; inspects once */
            SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            MIX(x, y);
        }
        for (int k = 0; k < N; k++) b[k] = scatter(k, mesh);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
