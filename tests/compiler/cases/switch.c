/* A switch that falls through, and the other kinds of loop.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: replicates x */
        SPRAX_FORALL (i, d) {
            int j = b[i];
            switch (j % 4) {
            case 0:
                j /= 2;
                __attribute__((fallthrough));
            case 1:
                SPRAX_AT(y, i) += SPRAX_GET(x, j);
                break;
            case 2:
                SPRAX_AT(y, i) = 1;
                break;
            default:
                do SPRAX_AT(y, i) -= SPRAX_GET(x, j);
                while ((j /= 7) > 5);
            }
            while (j > 200) SPRAX_AT(y, i) += SPRAX_GET(x, j -= 60);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
