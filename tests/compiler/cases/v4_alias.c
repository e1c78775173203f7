/* The index array is written through another pointer.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int *same = b + 1;
    REPEAT
    {
        /* remark: V4 fails: same[i % 300] may change b[i] */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            same[i % 300] = (int)i;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
