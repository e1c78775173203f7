/* The body assigns the index.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: may change the index */
        SPRAX_FORALL (i, d) {
            const int64_t own = i;
            i = b[i];
            SPRAX_AT(y, own) = SPRAX_GET(x, i);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
