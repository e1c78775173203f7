/* An index that is set through a pointer.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: address is taken */
        SPRAX_FORALL (i, d) {
            int j = 0, *to = &j;
            *to = b[i];
            SPRAX_AT(y, i) = SPRAX_GET(x, j);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
