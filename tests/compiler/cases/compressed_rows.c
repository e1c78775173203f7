/* An inner loop between row starts.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int start[N + 1];
    for (int k = 0; k <= N; k++) start[k] = k / 3 * 3;
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) {
            double sum = 0;
            for (int k = start[i]; k < start[i + 1]; k++) sum += SPRAX_GET(x, b[k]) / (k + 1);
            SPRAX_AT(y, i) = sum;
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
