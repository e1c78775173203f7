/* A call through a pointer.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    void (*change)(int *) = shift_elsewhere;
    REPEAT
    {
        /* remark: V4 fails: a call through a pointer */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            if (i % 50 == 0) change(b);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
