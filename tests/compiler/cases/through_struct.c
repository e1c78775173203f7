/* Arrays reached through a struct, in a function that the serial loop calls.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

typedef struct {
    int *b;
    reals x, y;
} graph;

static void gather(const graph *g)
{
    const int *index = g->b;
    /* remark: replicates g->x; inspects once */
    SPRAX_FORALL (i, d) SPRAX_AT(g->y, i) = SPRAX_GET(g->x, index[i]);
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    const graph g = {b, x, y};
    REPEAT
    {
        gather(&g);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
