/* The indices change after every execution.
 * counts: plain=0 inspections=0 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: P2 fails: b[k] may change b[i] */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
        for (int k = 0; k < N; k++) b[k] = (b[k] + 5) % N;
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
