/* The length of a row is in a type that is older than the serial loop.
 * counts: plain=0 inspections=1 replicating=4 prefetching=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int sides = 3;
    int(*neighbour)[sides] = (void *)b;
    REPEAT
    {
        /* remark: replicates x; inspects once */
        SPRAX_FORALL (i, d)
            for (int side = 0; side < 3; side++)
                SPRAX_AT(y, i) += SPRAX_GET(x, neighbour[i / 8][side]);
        typedef int row[sides];
        /* remark: P2 fails: differ in length */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) += SPRAX_GET(x, ((row *)b)[i / 8][0]);
        MIX(x, y);
        sides++;
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
