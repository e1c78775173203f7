/* Nested indices and updates, in batches.
 * counts: plain=0 inspections=0 prefetching=1 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(p, 4);
    /* remark: in batches: aggregates updates of y, prefetches p, prefetches x, in 2 passes */
    SPRAX_FORALL (i, d) SPRAX_ADD(y, SPRAX_GET(p, b[i]) / 8, SPRAX_GET(x, b[i]));
    FINISH(x);
    FINISH(y);
    free(b);
    FINISH(p);
    return 0;
}
