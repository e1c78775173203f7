/* A sum keeps its order, so nothing runs before the first ghost has come.
 * counts: plain=0 inspections=1 replicating=4 overlapped=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    double sum = 0;
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) sum += SPRAX_GET(x, (i + N - 1) % N) / (1 + sum);
        MIX(x, y);
    }
    record(&sum, sizeof sum);
    FINISH(x);
    FINISH(y);
    return 0;
}
