/* A pointer that only the guard makes valid.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

typedef struct {
    int *b;
    reals x, y;
} graph;

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    const graph *g = (const graph *)(uintptr_t)8;
    REPEAT
    {
        /* remark: V4 fails: not known before the loop */
        SPRAX_FORALL (i, d) SPRAX_AT(y, i) = b[i] < 0 ? SPRAX_GET(g->x, b[i]) : 1;
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
