/* The better of two separators. One is multilevel (Hendrickson and Leland 1995; Karypis and Kumar
 * 1998): found on a much coarsened graph, and refined on the way back. The other is a level of a
 * breadth-first search (George and Liu 1978), which is the smaller on grids.
 *
 * METIS's separators are no smaller. It takes several times as long, cannot serve two threads or be
 * interrupted, and ends the process if it runs out of memory. */
#include "solve/direct/order/separator.h"

#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

typedef struct {
    spx_refiner *refiner;
    int32_t total;  /* weight */
    uint8_t *spare; /* sides */
    int32_t *queue;
} search;

static void adopt(const spx_fill_graph *graph, const spx_cut *other, spx_cut *best)
{
    memcpy(best->side, other->side, (size_t)graph->n);
    memcpy(best->weight, other->weight, sizeof best->weight);
}

/* Side 0 grows from the seed until it is the heavier, and its fringe is the separator. */
static void grow_cut(const search *s, const spx_fill_graph *graph, int32_t seed, spx_cut *cut)
{
    int32_t head = 0, tail = 0, inside = 0, outside = s->total;
    memset(cut->side, 1, (size_t)graph->n);
    while (inside < outside) {
        for (; head == tail; seed = (seed + 1) % graph->n) {
            if (cut->side[seed] != 1) continue;
            outside -= graph->weight[s->queue[tail++] = seed];
        }
        const int32_t v = s->queue[head++];
        cut->side[v] = 0;
        inside += graph->weight[v];
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++) {
            if (cut->side[graph->adjacent[e]] != 1) continue;
            cut->side[s->queue[tail++] = graph->adjacent[e]] = SPX_SEPARATOR;
            outside -= graph->weight[graph->adjacent[e]];
        }
    }
    spx_refine_cut(s->refiner, graph, cut);
}

static void cut_coarsest(const search *s, const spx_fill_graph *graph, spx_cut *cut)
{
    enum { SEEDS = 4 };
    grow_cut(s, graph, 0, cut);
    for (int k = 1; k < SEEDS; k++) {
        spx_cut other = {.side = s->spare};
        grow_cut(s, graph, (int32_t)((int64_t)graph->n * k / SEEDS), &other);
        if (spx_cut_cost(other.weight) < spx_cut_cost(cut->weight)) adopt(graph, &other, cut);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static sprax_status cut_by_coarsening(const search *s, const spx_clustering *fine, spx_cut *cut)
{
    enum { COARSEST = 100, PAIRED = 2000 }; /* vertices */
    const spx_fill_graph *graph = &fine->graph;
    spx_clustering coarse = {0};
    sprax_status status = spx_poll_interrupt();
    if (status == SPRAX_OK && graph->n > COARSEST)
        status =
            spx_cluster(fine, graph->n > PAIRED ? 4 : 2, s->total / (COARSEST / 2) + 2, &coarse);
    const bool shrank = coarse.cluster_of && coarse.graph.n < 0.85 * graph->n;
    if (status == SPRAX_OK && shrank) status = cut_by_coarsening(s, &coarse, cut);
    if (status == SPRAX_OK && shrank) {
        memcpy(s->spare, cut->side, (size_t)coarse.graph.n);
        for (int32_t v = 0; v < graph->n; v++) cut->side[v] = s->spare[coarse.cluster_of[v]];
        spx_refine_cut(s->refiner, graph, cut);
    } else if (status == SPRAX_OK) {
        cut_coarsest(s, graph, cut);
    }
    spx_clustering_free(&coarse);
    return status;
}

/* The search's queue at any moment, [head, tail), separates what went before from what is to come.
 * This takes the best moment. */
static void cut_at_queue(const search *s, const spx_fill_graph *graph, spx_cut *cut)
{
    int32_t weight[3] = {0, s->total, 0}, best_head = 0, best_tail = 0;
    double least = INFINITY;
    for (int32_t head = 0, tail = 0; head < graph->n;) {
        int32_t reach = head;
        for (int64_t e = graph->start[head]; e < graph->start[head + 1]; e++)
            reach = graph->adjacent[e] > reach ? graph->adjacent[e] : reach;
        for (; tail <= reach; tail++) weight[1] -= graph->weight[tail];
        weight[0] += graph->weight[head++];
        weight[SPX_SEPARATOR] = s->total - weight[0] - weight[1];
        if (!(spx_cut_cost(weight) < least)) continue;
        least = spx_cut_cost(weight);
        memcpy(cut->weight, weight, sizeof weight);
        best_head = head;
        best_tail = tail;
    }
    for (int32_t v = 0; v < graph->n; v++)
        cut->side[v] = v < best_head ? 0 : v < best_tail ? SPX_SEPARATOR : 1;
}

static sprax_status find(search *s, const spx_fill_graph *graph, double light, spx_cut *level,
                         spx_cut *cut)
{
    const double within_reach = 1.3, clearly_less = 0.97; /* times the other's cost */
    for (int32_t v = 0; v < graph->n; v++) s->total += graph->weight[v];
    cut_at_queue(s, graph, level);
    const double unrefined = spx_cut_cost(level->weight);
    double to_beat = INFINITY;
    if (level->weight[SPX_SEPARATOR] >= light) {
        SPX_TRY(cut_by_coarsening(s, &(spx_clustering){.graph = *graph}, cut));
        to_beat = spx_cut_cost(cut->weight);
    }
    if (unrefined > within_reach * to_beat) return SPRAX_OK;
    spx_refine_cut(s->refiner, graph, level);
    if (spx_cut_cost(level->weight) < to_beat) adopt(graph, level, cut);
    cut->is_level = unrefined < clearly_less * to_beat &&
                    clearly_less * unrefined < spx_cut_cost(level->weight);
    return SPRAX_OK;
}

sprax_status spx_find_cut(const spx_fill_graph *graph, double light, spx_cut *cut)
{
    search s = {.refiner = spx_refiner_create(graph),
                .spare = spx_alloc(graph->n, 2),
                .queue = spx_alloc(graph->n, sizeof *s.queue)};
    const sprax_status status =
        s.refiner && s.spare && s.queue
            ? find(&s, graph, light, &(spx_cut){.side = s.spare + graph->n}, cut)
            : SPRAX_ERROR_MEMORY;
    spx_free(s.refiner);
    spx_free(s.spare);
    spx_free(s.queue);
    return status;
}
