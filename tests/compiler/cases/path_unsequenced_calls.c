/* Two calls in one expression cannot be told apart.
 * counts: plain=0 inspections=0 prefetching=8 */
#include "case.h"

static double total(reals x, const int *b)
{
    double sum = 0;
    /* remark: in batches */
    SPRAX_FORALL (i, d) sum += SPRAX_GET(x, b[i]);
    return sum;
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INDICES(c, 4);
    double sum = 0;
    REPEAT sum += total(x, b) - total(y, c);
    record(&sum, sizeof sum);
    FINISH(x);
    FINISH(y);
    free(b);
    free(c);
    return 0;
}
