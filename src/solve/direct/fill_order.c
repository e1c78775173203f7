/* Graphs, and approximate minimum degree (Amestoy, Davis and Duff 1996) from SuiteSparse. */
#include "solve/direct/fill_order.h"

#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"

#include <string.h>

sprax_status spx_pattern_symmetry(const sprax_csr *a, double *share)
{
    int64_t *cursor = spx_duplicate(a->start, a->rows, sizeof *cursor);
    if (!cursor) return SPRAX_ERROR_MEMORY;
    int64_t off_diagonal = 0, mirrored = 0;
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int32_t j = a->col[k];
            off_diagonal += j != i;
            if (j <= i) continue;
            while (cursor[j] < a->start[j + 1] && a->col[cursor[j]] < i) cursor[j]++;
            if (cursor[j] < a->start[j + 1] && a->col[cursor[j]] == i) mirrored += 2;
        }
    spx_free(cursor);
    *share = mirrored == off_diagonal ? 1 : (double)mirrored / (double)off_diagonal;
    return SPRAX_OK;
}

static void drop_diagonal(const sprax_csr *a, spx_fill_graph *graph)
{
    int64_t count = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            graph->adjacent[count] = a->col[k];
            count += a->col[k] != i;
        }
        graph->start[i + 1] = count;
    }
}

/* Lists each entry from both ends. `start` is one place ahead until the lists are full. */
static void list_both_ways(const sprax_csr *a, const int32_t *row_order, spx_fill_graph *graph)
{
    int64_t *end = graph->start + 1;
    for (int32_t i = 0; i < graph->n; i++) {
        const int32_t row = row_order ? row_order[i] : i;
        end[i + 1] += a->start[row + 1] - a->start[row];
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) end[a->col[k] + 1]++;
    }
    for (int32_t i = 0; i < graph->n; i++) end[i + 1] += end[i];
    for (int32_t i = 0; i < graph->n; i++) {
        const int32_t row = row_order ? row_order[i] : i;
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
            graph->adjacent[end[i]++] = a->col[k];
            graph->adjacent[end[a->col[k]]++] = i;
        }
    }
}

static sprax_status drop_repeats(spx_fill_graph *graph)
{
    int32_t *seen_by = spx_alloc_zeroed(graph->n, sizeof *seen_by);
    if (!seen_by) return SPRAX_ERROR_MEMORY;
    int64_t count = 0, k = 0;
    for (int32_t i = 0; i < graph->n; i++) {
        seen_by[i] = i + 1;
        for (; k < graph->start[i + 1]; k++) {
            const int32_t j = graph->adjacent[k];
            graph->adjacent[count] = j;
            count += seen_by[j] != i + 1;
            seen_by[j] = i + 1;
        }
        graph->start[i + 1] = count;
    }
    spx_free(seen_by);
    return SPRAX_OK;
}

sprax_status spx_fill_graph_create(const sprax_csr *a, const int32_t *row_order,
                                   spx_fill_graph *graph)
{
    double symmetry = 0;
    *graph = (spx_fill_graph){.n = (int32_t)a->rows};
    if (!row_order) SPX_TRY(spx_pattern_symmetry(a, &symmetry));
    graph->start = spx_alloc_zeroed(a->rows + 2, sizeof *graph->start);
    graph->adjacent = spx_alloc(spx_csr_entries(a) * (symmetry == 1 ? 1 : 2), sizeof(int32_t));
    if (!graph->start || !graph->adjacent) return SPRAX_ERROR_MEMORY;
    if (symmetry == 1) {
        drop_diagonal(a, graph);
        return SPRAX_OK;
    }
    list_both_ways(a, row_order, graph);
    return drop_repeats(graph);
}

void spx_fill_graph_free(spx_fill_graph *graph)
{
    spx_free(graph->start);
    spx_free(graph->adjacent);
    *graph = (spx_fill_graph){0};
}

#ifdef SPX_HAVE_SUITESPARSE

#include <amd.h>

/* amd_2 is the entry for callers that hold the graph already. It allocates nothing. */
sprax_status spx_minimum_degree(const spx_fill_graph *graph, int32_t *order)
{
    const int64_t n = graph->n, edges = graph->start[n], room = edges + edges / 5 + 2 * n;
    if (n == 0) return SPRAX_OK;
    if (room > INT32_MAX - n)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "%lld entries are too many to factorise",
                          (long long)edges);
    int32_t *start = spx_alloc(8 * n + room, sizeof *start);
    if (!start) return SPRAX_ERROR_MEMORY;
    int32_t *length = start + n, *work = start + 2 * n, *lists = start + 8 * n;
    for (int64_t i = 0; i < n; i++) {
        start[i] = (int32_t)graph->start[i];
        length[i] = (int32_t)(graph->start[i + 1] - graph->start[i]);
    }
    memcpy(lists, graph->adjacent, (size_t)edges * sizeof *lists);
    amd_2(graph->n, start, lists, length, (int32_t)room, (int32_t)edges, work, work + n, order,
          work + 2 * n, work + 3 * n, work + 4 * n, work + 5 * n, NULL, NULL);
    spx_free(start);
    return SPRAX_OK;
}

#else

sprax_status spx_minimum_degree(const spx_fill_graph *graph, int32_t *order)
{
    return spx_own_minimum_degree(graph, order);
}

#endif
