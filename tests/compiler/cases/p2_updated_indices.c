/* A global index array that another loop updates.
 * counts: plain=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(p, 4);
    REPEAT
    {
        /* remark: P2 fails */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, SPRAX_GET(p, b[i]));
        /* remark: aggregates updates of p */
        SPRAX_FORALL (i, d) SPRAX_PUT(p, b[i], (int)(i + step) % N);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(p);
    return 0;
}
