/* Local arrays, types and declarations of several names.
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
            enum { CORNERS = 3 };
            typedef struct {
                int at;
            } mark;
            int corner[CORNERS], next = 0;
            for (int k = 0; k < CORNERS; k++) corner[k] = b[(i + k) % N];
            const mark m = {b[i]};
            const double half = 0.5 * m.at, value = SPRAX_GET(x, corner[next++]);
            SPRAX_AT(y, i) = value + SPRAX_GET(x, corner[next++]) * SPRAX_GET(x, (int)half);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
