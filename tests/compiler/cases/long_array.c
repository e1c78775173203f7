/* The executor that fetches ahead, on an array that outgrows the cache.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    enum { APART = 6000 };
    sprax_distribution *longer = NULL;
    SPRAX_CHECK(sprax_distribution_block(sprax_distribution_comm(d), (int64_t)APART * N, &longer));
    reals x;
    SPRAX_CREATE(&x, longer);
    for (int64_t k = 0; k < N; k++)
        if (sprax_distribution_to_local(longer, APART * k) >= 0)
            SPRAX_AT(x, APART * k) = 1.0 + (double)k;
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = 0.5 * SPRAX_AT(y, i) + SPRAX_GET(x, APART * b[i]);
    }
    FINISH(y);
    free(b);
    sprax_global_destroy(&x);
    sprax_distribution_destroy(&longer);
    return 0;
}
