/* Lattices of springs, whose rigid motions are those of any solid. */
#ifndef TESTS_SOLVE_AMG_BARS_H
#define TESTS_SOLVE_AMG_BARS_H

#include "support/support.h"

typedef struct {
    int axes, length, width; /* a bar of length x width (x width) nodes */
    bool floats;             /* otherwise springs hold one end */
    bool uncoupled;          /* springs resist every direction alike, so nothing can turn */
    sprax_type type;
} bar;

static inline int nodes_of(bar b)
{
    return b.length * b.width * (b.axes == 3 ? b.width : 1);
}

static inline int position(bar b, int node, int axis)
{
    const int section = nodes_of(b) / b.length;
    return axis == 0 ? node / section : (axis == 1 ? node : node / b.width) % b.width;
}

/* The spring from `node` along `step`, as it acts on that node. */
static inline void add_spring(bar b, int node, const int *step, triplets *entries)
{
    const int section = nodes_of(b) / b.length,
              other = node + step[0] * section + step[1] + step[2] * b.width;
    for (int axis = 0; axis < b.axes; axis++) {
        const int there = position(b, node, axis) + step[axis];
        if (there >= (axis ? b.width : b.length) || (there < 0 && (axis || b.floats))) return;
    }
    for (int u = 0; u < b.axes; u++)
        for (int v = 0; v < b.axes; v++) {
            const double stiffness = b.uncoupled ? u == v : 0.3 * step[u] * step[v];
            triplets_add(entries, b.axes * node + u, b.axes * node + v, stiffness);
            if (other >= 0)
                triplets_add(entries, b.axes * node + u, b.axes * other + v, -stiffness);
        }
}

static inline sprax_matrix *bar_matrix(bar b)
{
    triplets entries = {0};
    for (int node = 0; node < nodes_of(b); node++)
        for (int near = 0; near < 27; near++) {
            const int step[3] = {near / 9 - 1, near / 3 % 3 - 1, near % 3 - 1};
            const int reach = step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
            if (reach > 0 && reach < 3 && (b.axes == 3 || !step[2]))
                add_spring(b, node, step, &entries);
        }
    const int n = b.axes * nodes_of(b);
    return triplets_finish(&entries, b.type, n, n, "");
}

#endif
