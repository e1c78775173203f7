/* Compressed graphs (Ashcraft 1995). Only successive vertices with lists in the same order are
 * compared, which needs no hashing and finds what assembly by nodes leaves. */
#include "solve/direct/order/twins.h"

#include "base/memory.h"
#include "base/status.h"

static bool is_twin_of_previous(const spx_fill_graph *graph, int32_t v)
{
    const int64_t length = graph->start[v + 1] - graph->start[v];
    if (v == 0 || length != graph->start[v] - graph->start[v - 1]) return false;
    const int32_t *own = graph->adjacent + graph->start[v], *previous = own - length;
    bool joined = false;
    for (int64_t e = 0; e < length; e++) {
        if (own[e] == previous[e]) continue;
        if (own[e] != v - 1 || previous[e] != v) return false;
        joined = true;
    }
    return joined;
}

/* A run's neighbours are those of its first vertex, where they are first in their own runs. */
static sprax_status join_runs(const spx_fill_graph *graph, const int32_t *run_of, int64_t room,
                              spx_twins *twins)
{
    spx_fill_graph *runs = &twins->graph;
    SPX_TRY(spx_fill_graph_allocate(runs->n, room, runs));
    twins->first = spx_alloc(runs->n, sizeof *twins->first);
    if (!twins->first) return SPRAX_ERROR_MEMORY;
    int64_t count = 0;
    for (int32_t v = 0; v < graph->n; v++) {
        if (run_of[v] < 0) continue;
        for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++) {
            runs->adjacent[count] = run_of[graph->adjacent[e]];
            count += runs->adjacent[count] >= 0;
        }
        twins->first[run_of[v]] = v;
        runs->start[run_of[v] + 1] = count;
    }
    for (int32_t run = 0; run < runs->n; run++)
        runs->weight[run] =
            (run + 1 < runs->n ? twins->first[run + 1] : graph->n) - twins->first[run];
    return SPRAX_OK;
}

sprax_status spx_twins_merge(const spx_fill_graph *graph, spx_twins *twins)
{
    const double worth_merging = 0.6; /* runs for each vertex */
    *twins = (spx_twins){0};
    int32_t *run_of = spx_alloc(graph->n, sizeof *run_of); /* -1 for all but a run's first */
    if (!run_of) return SPRAX_ERROR_MEMORY;
    int64_t room = 0;
    for (int32_t v = 0; v < graph->n; v++) {
        run_of[v] = is_twin_of_previous(graph, v) ? -1 : twins->graph.n++;
        if (run_of[v] >= 0) room += graph->start[v + 1] - graph->start[v];
    }
    const sprax_status status = twins->graph.n < worth_merging * graph->n
                                    ? join_runs(graph, run_of, room, twins)
                                    : SPRAX_OK;
    spx_free(run_of);
    return status;
}

void spx_twins_free(spx_twins *twins)
{
    spx_fill_graph_free(&twins->graph);
    spx_free(twins->first);
    *twins = (spx_twins){0};
}
