/* A continue inside an index.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: a jump leaves */
        SPRAX_FORALL (i, d)
            SPRAX_AT(y, i) += SPRAX_GET(x, ({
                                            if (b[i] % 3 == 0) continue;
                                            b[i];
                                        }));
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
