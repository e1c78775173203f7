/* An indirect access outside a parallel loop.
 * counts: plain=1 inspections=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    SPRAX_EACH_RANK (d) {
        double sum = 0;
        /* remark: V1 fails */
        for (int k = 0; k < N; k++) sum += SPRAX_GET(x, b[k]);
        record(&sum, sizeof sum);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
