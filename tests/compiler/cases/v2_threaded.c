/* A loop inside a threaded region.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
#pragma omp master
        {
            /* remark: V2 fails: inside a threaded region */
            SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        }
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
