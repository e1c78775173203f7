/* The loop writes the field that it reads.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

typedef struct {
    double mass, spare[3], next;
    int kind, flags;
} body;

int main(void)
{
    GLOBAL(body, bodies, ((body){1.0 / (i + 1), {1, 2, (double)i}, 0, (int)i % 3, 0}));
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V4 fails */
        SPRAX_FORALL (i, d) SPRAX_AT(bodies, i).mass += SPRAX_GET(bodies, b[i]).mass;
    }
    FINISH(bodies);
    free(b);
    return 0;
}
