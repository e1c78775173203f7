/* Names that resemble each other, and those that sprax-cc makes up.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

static double pick(reals slots, int pick)
{
    return SPRAX_GET(slots, pick);
}

int main(void)
{
    INTEGERS(bound, 4);
    REALS(slots, 1);
    REALS(result, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: replicates bound, replicates slots */
        SPRAX_FORALL (i, d)
            for (int k = 0; k < SPRAX_GET(bound, b[i]) % 3; k++)
                SPRAX_AT(result, i) += pick(slots, b[(i + k) % N]);
        MIX(slots, result);
    }
    FINISH(bound);
    FINISH(slots);
    FINISH(result);
    free(b);
    return 0;
}
