/* A type that may alias any other.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

typedef short __attribute__((may_alias)) word;

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: P2 fails */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        ((word *)b)[2 * step] = 1;
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
