/* One execution.
 * counts: plain=0 inspections=0 prefetching=1 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    do {
        /* remark: in batches: prefetches x; P1 fails */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
    } while (0);
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
