/* Coarsening for multilevel cuts. It departs from heavy-edge matching (Karypis and Kumar 1998) in
 * letting a vertex take several neighbours, which saves most of the levels, and in visiting the
 * vertices in order, which keeps them in cache. */
#include "base/memory.h"
#include "base/scalar.h"
#include "solve/direct/order/separator.h"

enum { NONE = -1 };

/* Each cluster is a list. */
typedef struct {
    int32_t *head, *next;
} membership;

static int32_t strength_of(const spx_clustering *c, int64_t edge)
{
    return c->strength ? c->strength[edge] : 1;
}

/* The neighbour, free or not, that is tied most strongly for its weight, within that weight. */
static int32_t best_neighbour(const spx_clustering *fine, const spx_clustering *coarse, int32_t v,
                              bool free, int32_t most_weight)
{
    const spx_fill_graph *graph = &fine->graph;
    int64_t best_strength = 0, best_weight = 1;
    int32_t best = NONE;
    for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++) {
        const int32_t u = graph->adjacent[e], cluster = coarse->cluster_of[u];
        if ((cluster == NONE) != free) continue;
        const int32_t weight = free ? graph->weight[u] : coarse->graph.weight[cluster];
        if (weight > most_weight || strength_of(fine, e) * best_weight <= best_strength * weight)
            continue;
        best = u;
        best_strength = strength_of(fine, e);
        best_weight = weight;
    }
    return best;
}

static void enrol(const spx_clustering *fine, int32_t v, int32_t cluster, const membership *lists,
                  spx_clustering *coarse)
{
    coarse->cluster_of[v] = cluster;
    coarse->graph.weight[cluster] += fine->graph.weight[v];
    lists->next[v] = lists->head[cluster];
    lists->head[cluster] = v;
}

/* A vertex with no free neighbour joins a cluster, if one has room. */
static void gather(const spx_clustering *fine, int members, int32_t heaviest,
                   const membership *lists, spx_clustering *coarse)
{
    int32_t *weight = coarse->graph.weight, count = 0;
    for (int32_t v = 0; v < fine->graph.n; v++) coarse->cluster_of[v] = NONE;
    for (int32_t v = 0; v < fine->graph.n; v++) {
        if (coarse->cluster_of[v] != NONE) continue;
        const int32_t room = heaviest - fine->graph.weight[v];
        weight[count] = 0;
        lists->head[count] = NONE;
        for (int taken = 1; taken < members; taken++) {
            const int32_t u = best_neighbour(fine, coarse, v, true, room - weight[count]);
            if (u == NONE) break;
            enrol(fine, u, count, lists, coarse);
        }
        const int32_t host = weight[count] ? NONE : best_neighbour(fine, coarse, v, false, room);
        enrol(fine, v, host == NONE ? count++ : coarse->cluster_of[host], lists, coarse);
    }
    coarse->graph.n = count;
}

/* `tie` is all zeros, and is left so. */
static void connect(const spx_clustering *fine, const membership *lists, int32_t *tie,
                    spx_clustering *coarse)
{
    const spx_fill_graph *graph = &fine->graph;
    int32_t *adjacent = coarse->graph.adjacent;
    int64_t count = 0;
    for (int32_t c = 0; c < coarse->graph.n; c++) {
        tie[c] = 1; /* so that it is not listed */
        for (int32_t v = lists->head[c]; v != NONE; v = lists->next[v])
            for (int64_t e = graph->start[v], end = graph->start[v + 1]; e < end; e++) {
                const int32_t other = adjacent[count] = coarse->cluster_of[graph->adjacent[e]];
                count += tie[other] == 0;
                tie[other] =
                    (int32_t)spx_min((int64_t)tie[other] + strength_of(fine, e), INT32_MAX);
            }
        tie[c] = 0;
        for (int64_t e = coarse->graph.start[c]; e < count; e++) {
            coarse->strength[e] = tie[adjacent[e]];
            tie[adjacent[e]] = 0;
        }
        coarse->graph.start[c + 1] = count;
    }
}

sprax_status spx_cluster(const spx_clustering *fine, int members, int32_t heaviest,
                         spx_clustering *coarse)
{
    const int64_t n = fine->graph.n, ends = fine->graph.start[n];
    *coarse = (spx_clustering){.strength = spx_alloc(ends, sizeof(int32_t)),
                               .cluster_of = spx_alloc(n, sizeof(int32_t))};
    int32_t *work = spx_alloc_zeroed(3 * n, sizeof *work);
    const bool fits = spx_fill_graph_allocate(fine->graph.n, ends, &coarse->graph) == SPRAX_OK &&
                      coarse->strength && coarse->cluster_of && work;
    if (fits) {
        const membership lists = {work, work + n};
        gather(fine, members, heaviest, &lists, coarse);
        connect(fine, &lists, work + 2 * n, coarse);
    }
    spx_free(work);
    return fits ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

void spx_clustering_free(spx_clustering *clustering)
{
    spx_fill_graph_free(&clustering->graph);
    spx_free(clustering->strength);
    spx_free(clustering->cluster_of);
}
