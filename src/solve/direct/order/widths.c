/* The cost of a factorisation, without ordering the graph. On a mesh, nested dissection costs a
 * constant times the cube of its first separator (George 1973), and the middle level of a
 * breadth-first search from the rim is such a separator. */
#include "base/memory.h"
#include "base/scalar.h"
#include "solve/direct/order/order.h"

#include <math.h>

/* For L D L^T; George has 20 for the 9-point square, and other meshes need less. */
static const double operations_per_cube = 12, entries_per_square = 12;

/* Rows as short as this lie on chains and twigs, which are eliminated for nothing. */
enum { THIN_ROW = 3 };

typedef struct {
    const spx_fill_graph *graph;
    int32_t *queue;
    uint8_t *visits;
    double hopeless; /* a level this wide ends the search */
} search;

/* Visits what can be reached from `root` and has been visited `pass` times. Returns how many, and
 * the width of the level that holds vertex `middle` of the search, or of a hopeless one. */
static int64_t sweep(const search *s, int32_t root, uint8_t pass, int64_t middle, double *width)
{
    const spx_fill_graph *graph = s->graph;
    int64_t head = 0, tail = 1;
    s->queue[0] = root;
    s->visits[root]++;
    while (head < tail && head <= middle && *width < s->hopeless) {
        *width = 0;
        for (const int64_t end = tail; head < end; head++) {
            const int32_t i = s->queue[head];
            if (graph->start[i + 1] - graph->start[i] > THIN_ROW)
                *width += spx_vertex_weight(graph, i);
            for (int64_t k = graph->start[i]; k < graph->start[i + 1]; k++) {
                const bool fresh = s->visits[graph->adjacent[k]] == pass;
                s->queue[tail] = graph->adjacent[k];
                s->visits[graph->adjacent[k]] += fresh;
                tail += fresh;
            }
        }
    }
    return tail;
}

/* A few long rows make every level wide, yet cost little when they are eliminated last. */
static bool is_like_a_mesh(const spx_fill_graph *graph)
{
    const int64_t n = graph->n, *start = graph->start;
    int64_t longest = 0;
    for (int64_t i = 0; i < n; i++) longest = spx_max(longest, start[i + 1] - start[i]);
    return longest * n <= 8 * (start[n] + n);
}

sprax_status spx_estimate_fill(const spx_fill_graph *graph, double enough, spx_fill_estimate *fill)
{
    *fill = (spx_fill_estimate){0};
    if (!is_like_a_mesh(graph)) return SPRAX_OK;
    /* The first search may start deep inside, where levels are up to 4 times as wide. */
    const double too_wide = 4 * cbrt(enough / operations_per_cube) + 1;
    const search s = {graph, spx_alloc(graph->n + 1, sizeof *s.queue),
                      spx_alloc_zeroed(graph->n, 1), too_wide};
    for (int32_t i = 0; s.queue && s.visits && i < graph->n && fill->operations <= enough; i++) {
        if (s.visits[i]) continue;
        double width = 0;
        const int64_t size = sweep(&s, i, 0, graph->n, &width);
        if (width < too_wide)
            sweep(&s, s.queue[size - 1], 1, size / 2, &width);
        else
            width /= 4;
        fill->operations += operations_per_cube * width * width * width;
        fill->entries += entries_per_square * width * width;
    }
    const bool searched = s.queue && s.visits;
    spx_free(s.queue);
    spx_free(s.visits);
    return searched ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}
