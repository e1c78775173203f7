/* The row starts and columns are global arrays too.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INTEGERS(column, 3);
    GLOBAL(int, start, (int)i / 3 * 3);
    REPEAT
    {
        /* remark: replicates start, replicates x, replicates column, in 3 passes */
        SPRAX_FORALL (i, d) {
            double sum = 0;
            for (int k = SPRAX_GET(start, i); k < SPRAX_GET(start, (i + 1) % N); k++)
                sum += SPRAX_GET(x, SPRAX_GET(column, k));
            SPRAX_AT(y, i) = sum;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    FINISH(column);
    FINISH(start);
    return 0;
}
