/* The index array is written as bytes.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    unsigned char *bytes = (unsigned char *)b;
    REPEAT
    {
        /* remark: V4 fails */
        SPRAX_FORALL (i, d) {
            SPRAX_AT(y, i) = SPRAX_GET(x, b[i]);
            memset(bytes + sizeof *b * ((i + 1) % N), 0, sizeof *b);
        }
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
