/* An index from a function with state.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

static int state;

static int draw(void)
{
    return state = (state * 5 + 1) % N;
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    state = 1;
    REPEAT
    {
        /* remark: V3 fails: cannot be run twice */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, draw());
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    return 0;
}
