/* Batches update a short array in place, and a long one through the table of pending updates.
 * counts: plain=0 inspections=0 prefetching=1 */
#include "case.h"

int main(void)
{
    enum { LONGER = 100 };
    sprax_distribution *longer = NULL;
    SPRAX_CHECK(sprax_distribution_block(sprax_distribution_comm(d), (int64_t)LONGER * N, &longer));
    reals sums;
    SPRAX_CREATE(&sums, longer);
    REALS(x, 1);
    REALS(least, 2);
    INTEGERS(last, 4);
    INDICES(b, 3);
    /* remark: in batches: aggregates updates of sums: least: last */
    SPRAX_FORALL (i, d) {
        SPRAX_ADD(sums, LONGER * (b[i] / 4), SPRAX_AT(x, i));
        SPRAX_KEEP_MIN(least, b[i] / 3, SPRAX_AT(x, i));
        SPRAX_PUT(last, b[i] / 2, (int)i);
    }
    FINISH(sums);
    FINISH(x);
    FINISH(least);
    FINISH(last);
    free(b);
    sprax_distribution_destroy(&longer);
    return 0;
}
