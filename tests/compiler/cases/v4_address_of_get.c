/* A remote element that is read through its address.
 * counts: plain=4 inspections=0 prefetching=0 */
#include "case.h"

typedef struct {
    double at[2], mass;
} body;

int main(void)
{
    GLOBAL(body, bodies, ((body){{(double)i, 1}, 2}));
    INDICES(b, 3);
    REPEAT
    {
        /* remark: V4 fails */
        SPRAX_FORALL (i, d) {
            body *own = &SPRAX_AT(bodies, i);
            const double *other = SPRAX_GET(bodies, b[i]).at;
            own->at[0] += other[0];
        }
    }
    FINISH(bodies);
    free(b);
    return 0;
}
