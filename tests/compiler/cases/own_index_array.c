/* The index array is global, and read at the iteration's own element.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INTEGERS(p, 4);
    REPEAT
    {
        /* remark: replicates x; */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = SPRAX_GET(x, SPRAX_AT(p, i));
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    FINISH(p);
    return 0;
}
