/* Only the fields that are read travel, so the loop may write another.
 * counts: plain=0 inspections=1 replicating=4 */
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
        /* remark: replicates bodies (only mass, spare, kind) */
        SPRAX_FORALL (i, d)
            SPRAX_AT(bodies, i).next =
                SPRAX_GET(bodies, b[i]).mass +
                SPRAX_GET(bodies, b[i] / 2).spare[2] * SPRAX_GET(bodies, b[i]).kind;
        SPRAX_FORALL (i, d) SPRAX_AT(bodies, i).mass += SPRAX_AT(bodies, i).next;
    }
    FINISH(bodies);
    free(b);
    return 0;
}
