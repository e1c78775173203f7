/* The name of the array means another outside the loop.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    enum { WHICH };
    const reals both[] = {y, x};
    REPEAT
    {
        /* remark: V4 fails: not known */
        SPRAX_FORALL (i, d) {
            enum { WHICH = 1 };
            SPRAX_AT(y, i) += SPRAX_GET(both[WHICH], b[i]);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
