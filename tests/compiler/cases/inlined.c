/* Accesses in functions that the loop calls.
 * counts: plain=0 inspections=1 replicating=4 */
#include "case.h"

typedef struct {
    int *b;
    reals x, y;
} graph;

static double pick(reals from, const int list[], int k)
{
    if (k % 2) return 0;
    return SPRAX_GET(from, list[k]);
}

static double row(const graph *g, int64_t i)
{
    double sum = 0;
    for (int k = 0; k < 2; k++) sum += pick(g->x, g->b, (int)(i + k) % N);
    return sum;
}

int main(void)
{
    REALS(x, 1);
    REALS(y, 2);
    INDICES(b, 3);
    const graph g = {b, x, y};
    REPEAT
    {
        /* remark: replicates g.x; */
        SPRAX_FORALL (i, d)
            if (b[i] % 7) SPRAX_AT(y, i) = row(&g, i) + 2 * pick(g.x, g.b, (int)i);
        MIX(x, y);
    }
    FINISH(x);
    FINISH(y);
    free(b);
    return 0;
}
