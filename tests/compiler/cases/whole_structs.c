/* A struct that is copied travels whole.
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
    REALS(y, 2);
    REPEAT
    {
        /* remark: replicates bodies; */
        SPRAX_FORALL (i, d) {
            const body other = SPRAX_GET(bodies, b[i]);
            SPRAX_AT(y, i) = other.mass * other.kind;
        }
        SPRAX_FORALL (i, d) SPRAX_AT(bodies, i).mass += SPRAX_AT(y, i);
    }
    FINISH(bodies);
    free(b);
    FINISH(y);
    return 0;
}
