/* The array is redistributed after every execution.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    const sprax_distribution *layouts[] = {distribution(1), distribution(2)};
    REPEAT
    {
        /* remark: P3 fails: x is redistributed */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        SPRAX_CHECK(sprax_global_redistribute(x, layouts[step % 2]));
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
