/* The index array is replaced.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: P2 fails */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        INDICES(fresh, step);
        free(b);
        b = fresh;
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
