/* A store through a pointer to another field.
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
        /* remark: (only mass) */
        SPRAX_FORALL (i, d) {
            body *own = &SPRAX_AT(bodies, i);
            own->next = SPRAX_GET(bodies, b[i]).mass;
        }
        SPRAX_FORALL (i, d) SPRAX_AT(bodies, i).mass += SPRAX_AT(bodies, i).next;
    }
    FINISH(bodies);
    free(b);
    return 0;
}
