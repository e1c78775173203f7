/* The index array is written two calls down.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

static void set(int *p)
{
    *p = 7;
}

static void touch(int *b, int64_t i)
{
    set(&b[(i + 1) % N]);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V4 fails */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            touch(b, i);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
