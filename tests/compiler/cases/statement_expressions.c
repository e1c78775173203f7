/* GNU C's statement expressions, around an access and inside its index.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

#define GREATER(a, b)                                                                              \
    __extension__({                                                                                \
        __typeof__(a) a_ = (a);                                                                    \
        __typeof__(b) b_ = (b);                                                                    \
        a_ > b_ ? a_ : b_;                                                                         \
    })

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    INTEGERS(p, 4);
    REPEAT
    {
        /* remark: replicates x, replicates x, replicates p, in 2 passes */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = GREATER(SPRAX_GET(x, b[i]), 0.005);
            SPRAX_AT(y, i) += SPRAX_GET(x, GREATER(SPRAX_GET(p, b[i]), 100));
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    FINISH(p);
    free(b);
    return 0;
}
