/* Variables declared before the loop, as in C89.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    int j = 0, k;
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) {
            for (k = 0; k < 2; k++) {
                j = b[(i + k) % N];
                SPRAX_AT(y, i) += SPRAX_GET(x, j);
            }
        }
        MIX(x, y);
    }
    record(&(int){j}, sizeof j);
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
