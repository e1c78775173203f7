/* A flow that outweighs its diffusion. */
#ifndef TESTS_SOLVE_AMG_WHIRL_H
#define TESTS_SOLVE_AMG_WHIRL_H

#include "support/support.h"

/* Upwind differences for a flow that goes round in a square. */
static inline sprax_matrix *whirl(int side, double diffusion)
{
    const int n = side * side;
    triplets entries = {0};
    for (int i = 0; i < n; i++) {
        const int at[] = {i % side, i / side};
        const double x = 2.0 * at[0] / (side - 1) - 1, y = 2.0 * at[1] / (side - 1) - 1;
        const double wind[] = {2 * y * (1 - x * x), -2 * x * (1 - y * y)};
        for (int k = 0; k < 4; k++) {
            const int axis = k / 2, step = k % 2 ? 1 : -1;
            const double link = diffusion + fmax(0, -step * wind[axis]);
            triplets_add(&entries, i, i, link);
            if (at[axis] + step >= 0 && at[axis] + step < side)
                triplets_add(&entries, i, i + step * (axis ? side : 1), -link);
        }
    }
    return triplets_finish(&entries, SPRAX_DOUBLE, n, n, "");
}

#endif
