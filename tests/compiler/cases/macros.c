/* Accesses inside macros, and macros inside accesses.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

#define NEIGHBOUR(k) SPRAX_GET(x, b[k])
#define TWICE(v) ((v) + (v))

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d)
            SPRAX_AT(y, i) = TWICE(NEIGHBOUR(i)) +
                             SPRAX_GET(x, b ? abs(-b[i]) : (int)(size_t)NULL) +
                             sizeof SPRAX_GET(x, -1);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
