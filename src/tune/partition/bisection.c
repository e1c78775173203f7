/* Cutting a graph of cells. METIS prints a complaint when a part comes out empty, so it makes many
 * parts at once only where none can; until then the graph is bisected. Without METIS, a side is the
 * start of a breadth-first order (George and Liu 1981), the best of those from a few roots. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/partition/metis.h"

#include <math.h>
#include <string.h>

enum { ROOTS = 8, FEWEST_FOR_METIS = 16 };

/* Marks as side 0 the vertices nearest `root` that hold `wanted` load. Returns the farthest. */
static int32_t sweep(const spx_cell_graph *graph, int32_t root, double wanted, int32_t *queue,
                     int32_t *side)
{
    const sprax_csr *a = &graph->links;
    memset(side, -1, (size_t)a->rows * sizeof *side);
    for (int64_t head = 0, tail = 0; head < a->rows; head++) {
        if (head == tail) {
            while (side[root] >= 0) root = (root + 1) % (int32_t)a->rows;
            side[queue[tail++] = root] = 1;
        }
        const int32_t v = queue[head];
        side[v] = graph->load[v] / 2 >= wanted;
        if (side[v] == 0) wanted -= graph->load[v];
        for (int64_t k = a->start[v]; k < a->start[v + 1]; k++)
            if (side[a->col[k]] < 0) side[queue[tail++] = a->col[k]] = 1;
    }
    return queue[a->rows - 1];
}

static double cut_weight(const sprax_csr *a, const int32_t *side)
{
    double cut = 0;
    for (int64_t v = 0; v < a->rows; v++)
        for (int64_t k = a->start[v]; k < a->start[v + 1]; k++)
            if (side[v] != side[a->col[k]]) cut += ((const float *)a->value)[k];
    return cut;
}

static sprax_status bisect_by_sweeps(const spx_cell_graph *graph, double share, int32_t *side)
{
    const int64_t n = graph->links.rows;
    int32_t *queue = spx_alloc(n, sizeof *queue), best = 0;
    if (!queue) return SPRAX_ERROR_MEMORY;
    double wanted = 0, least = INFINITY;
    for (int64_t v = 0; v < n; v++) wanted += share * graph->load[v];
    for (uint64_t trial = 0; trial < ROOTS; trial++) {
        const int32_t any = (int32_t)(spx_scramble(trial) % (uint64_t)n);
        const int32_t root = sweep(graph, any, wanted, queue, side);
        sweep(graph, root, wanted, queue, side);
        const double cut = cut_weight(&graph->links, side);
        if (cut < least) least = cut, best = root;
    }
    sweep(graph, best, wanted, queue, side);
    spx_free(queue);
    return SPRAX_OK;
}

/* The graph of one side, whose vertices `number` counts from 0. */
static sprax_status extract(const spx_cell_graph *graph, const int32_t *side, int32_t which,
                            int32_t *number, spx_cell_graph *half)
{
    const sprax_csr *a = &graph->links;
    int64_t n = 0, links = 0;
    for (int64_t v = 0; v < a->rows; v++) {
        number[v] = side[v] == which ? (int32_t)n++ : -1;
        if (side[v] == which) links += a->start[v + 1] - a->start[v];
    }
    sprax_csr *b = &half->links;
    SPX_TRY(spx_csr_allocate(SPRAX_FLOAT, n, n, links, b));
    half->load = spx_alloc(n, sizeof *half->load);
    if (!half->load) return SPRAX_ERROR_MEMORY;
    for (int64_t v = 0, end = 0; v < a->rows; v++) {
        if (number[v] < 0) continue;
        for (int64_t k = a->start[v]; k < a->start[v + 1]; k++) {
            if (number[a->col[k]] < 0) continue;
            b->col[end] = number[a->col[k]];
            ((float *)b->value)[end++] = ((const float *)a->value)[k];
        }
        b->start[number[v] + 1] = end;
        half->load[number[v]] = graph->load[v];
    }
    return SPRAX_OK;
}

/* Whether every part holds many vertices, even of the coarsest graph that METIS makes, which has
 * 30 for each part. Its shares are floats, whose sum it checks. On smaller graphs bisection is
 * as fast. */
static bool is_fine_grained(const spx_cell_graph *graph, spx_parts parts)
{
    enum { VERTICES_A_PART = 1000, HEAVIEST_A_PART = 8, MOST_UNEVEN = 3, MOST_PARTS = 1024 };
    if (parts.count > MOST_PARTS || graph->links.rows / parts.count < VERTICES_A_PART) return false;
    double least = INFINITY, load = 0, heaviest = 0;
    for (int p = 0; p < parts.count; p++) least = fmin(least, parts.share[p]);
    least /= spx_parts_sum(parts);
    for (int64_t v = 0; v < graph->links.rows; v++) {
        load += graph->load[v];
        heaviest = fmax(heaviest, graph->load[v]);
    }
    return least * parts.count * MOST_UNEVEN >= 1 && HEAVIEST_A_PART * heaviest < least * load &&
           spx_csr_entries(&graph->links) > 0;
}

static sprax_status bisect(const spx_cell_graph *graph, double share, bool with_metis,
                           int32_t *side)
{
    SPX_TRY(spx_poll_interrupt());
    if (share > 1e-4 && share < 1 - 1e-4 && with_metis && graph->links.rows >= FEWEST_FOR_METIS &&
        spx_csr_entries(&graph->links) > 0)
        return spx_metis_cut(graph, (spx_parts){2, (double[]){share, 1 - share}}, side);
    if (share < 1) return bisect_by_sweeps(graph, share, side);
    memset(side, 0, (size_t)graph->links.rows * sizeof *side);
    return SPRAX_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the logarithm of the parts
sprax_status spx_cell_graph_cut(const spx_cell_graph *graph, spx_parts parts, bool with_metis,
                                int32_t *part)
{
    const int64_t n = graph->links.rows;
    memset(part, 0, (size_t)n * sizeof *part);
    if (parts.count == 1 || n == 0) return SPRAX_OK;
    const int left = parts.count / 2;
    const spx_parts halves[2] = {{left, parts.share}, {parts.count - left, parts.share + left}};
    const double share =
        spx_parts_sum(halves[0]) / (spx_parts_sum(halves[0]) + spx_parts_sum(halves[1]));
    if (parts.count == 2) return bisect(graph, share, with_metis, part);
    SPX_TRY(spx_poll_interrupt());
    if (with_metis && is_fine_grained(graph, parts)) return spx_metis_cut(graph, parts, part);

    int32_t *side = spx_alloc(3 * n, sizeof *side);
    if (!side) return SPRAX_ERROR_MEMORY;
    int32_t *number = side + n, *within = number + n;
    sprax_status status = bisect(graph, share, with_metis, side);
    for (int h = 0; h < 2 && status == SPRAX_OK; h++) {
        spx_cell_graph half = {0};
        status = extract(graph, side, h, number, &half);
        if (status == SPRAX_OK) status = spx_cell_graph_cut(&half, halves[h], with_metis, within);
        for (int64_t v = 0; v < n && status == SPRAX_OK; v++)
            if (number[v] >= 0) part[v] = h * left + within[number[v]];
        spx_cell_graph_free(&half);
    }
    spx_free(side);
    return status;
}
