/* A static variable would be copied with the body.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V3 fails: static variable */
        SPRAX_FORALL (i, d) {
            static int calls;
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]) + ++calls;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
