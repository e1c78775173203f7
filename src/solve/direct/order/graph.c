#include "solve/direct/order/graph.h"

#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"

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

sprax_status spx_fill_graph_allocate(int32_t n, int64_t ends, spx_fill_graph *graph)
{
    *graph = (spx_fill_graph){n, spx_alloc((int64_t)n + 2, sizeof *graph->start),
                              spx_alloc(ends + 1, sizeof *graph->adjacent),
                              spx_alloc(n, sizeof *graph->weight)};
    if (!graph->start || !graph->adjacent || !graph->weight) return SPRAX_ERROR_MEMORY;
    graph->start[0] = 0;
    return SPRAX_OK;
}

void spx_fill_graph_free(spx_fill_graph *graph)
{
    spx_free(graph->start);
    spx_free(graph->adjacent);
    spx_free(graph->weight);
    *graph = (spx_fill_graph){0};
}
