/* The elimination tree (Liu 1986) and the column counts (Gilbert, Ng and Peyton 1994), in time
 * nearly linear in the size of the graph. */
#include "solve/direct/frontal/elimination.h"

#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"

#include <string.h>

/* Five arrays of n. */
typedef struct {
    int32_t *place, *ancestor, *first, *latest_first, *latest_leaf;
} scratch;

static void find_parents(const spx_fill_graph *graph, spx_elimination *plan, const scratch *s)
{
    for (int32_t k = 0; k < graph->n; k++) s->place[plan->order[k]] = k;
    for (int32_t k = 0; k < graph->n; k++) {
        const int32_t vertex = plan->order[k];
        plan->parent[k] = s->ancestor[k] = SPX_NO_NODE;
        for (int64_t e = graph->start[vertex]; e < graph->start[vertex + 1]; e++)
            for (int32_t j = s->place[graph->adjacent[e]]; j < k;) {
                const int32_t above = s->ancestor[j];
                s->ancestor[j] = k;
                if (above == SPX_NO_NODE) plan->parent[j] = k;
                j = above == SPX_NO_NODE ? k : above;
            }
    }
}

/* Renumbers the steps so that each subtree is a range, which begins at `first`. */
static void postorder(int32_t n, spx_elimination *plan, const scratch *s)
{
    int32_t *size = plan->count, *step = s->ancestor, *free_end = s->latest_first;
    for (int32_t k = 0; k < n; k++) size[k] = 1;
    for (int32_t k = 0; k < n; k++)
        if (plan->parent[k] != SPX_NO_NODE) size[plan->parent[k]] += size[k];
    int32_t roots_end = n;
    for (int32_t k = n - 1; k >= 0; k--) {
        const int32_t parent = plan->parent[k];
        int32_t *end = parent == SPX_NO_NODE ? &roots_end : &free_end[parent];
        free_end[k] = step[k] = *end - 1;
        *end -= size[k];
        s->first[step[k]] = *end;
        s->latest_leaf[step[k]] = parent == SPX_NO_NODE ? SPX_NO_NODE : step[parent];
        s->place[plan->order[k]] = step[k];
    }
    memcpy(plan->parent, s->latest_leaf, (size_t)n * sizeof *plan->parent);
    for (int32_t vertex = 0; vertex < n; vertex++) plan->order[s->place[vertex]] = vertex;
}

static int32_t find_root(int32_t *ancestor, int32_t k)
{
    while (ancestor[k] != k) k = ancestor[k] = ancestor[ancestor[k]];
    return k;
}

/* Row i of L is a subtree. Adding 1 at each of its leaves, and taking 1 away where the paths from
 * successive leaves meet and above its root, makes a column's count the sum over its subtree. */
static void count_columns(const spx_fill_graph *graph, spx_elimination *plan, const scratch *s)
{
    int32_t *count = plan->count;
    for (int32_t k = 0; k < graph->n; k++) {
        count[k] = s->first[k] == k;
        s->ancestor[k] = k;
        s->latest_first[k] = s->latest_leaf[k] = SPX_NO_NODE;
    }
    for (int32_t k = 0; k < graph->n; k++) {
        const int32_t vertex = plan->order[k], parent = plan->parent[k];
        for (int64_t e = graph->start[vertex]; e < graph->start[vertex + 1]; e++) {
            const int32_t i = s->place[graph->adjacent[e]];
            if ((i < k) | (s->first[k] <= s->latest_first[i])) continue;
            count[k]++;
            if (s->latest_leaf[i] != SPX_NO_NODE)
                count[find_root(s->ancestor, s->latest_leaf[i])]--;
            s->latest_first[i] = s->first[k];
            s->latest_leaf[i] = k;
        }
        if (parent == SPX_NO_NODE) continue;
        count[parent]--;
        s->ancestor[k] = parent;
    }
    for (int32_t k = 0; k < graph->n; k++) {
        if (plan->parent[k] != SPX_NO_NODE) count[plan->parent[k]] += count[k];
        plan->entries += count[k];
        plan->operations += (double)count[k] * count[k];
    }
}

/* Leaves the operations infinite where there is no such order. */
static sprax_status try_order(const spx_fill_graph *graph, bool dissect, spx_elimination *plan)
{
    const int64_t n = graph->n;
    *plan = (spx_elimination){.order = spx_alloc(n, sizeof(int32_t)),
                              .parent = spx_alloc(n, sizeof(int32_t)),
                              .count = spx_alloc(n, sizeof(int32_t))};
    if (!plan->order || !plan->parent || !plan->count) return SPRAX_ERROR_MEMORY;
    bool found = true;
    SPX_TRY(dissect ? spx_nested_dissection(graph, plan->order, &found)
                    : spx_minimum_degree(graph, plan->order));
    SPX_TRY(spx_poll_interrupt());
    if (!found) {
        plan->operations = __builtin_inf();
        return SPRAX_OK;
    }
    int32_t *work = spx_alloc(5 * n, sizeof *work);
    if (!work) return SPRAX_ERROR_MEMORY;
    const scratch s = {work, work + n, work + 2 * n, work + 3 * n, work + 4 * n};
    find_parents(graph, plan, &s);
    postorder(graph->n, plan, &s);
    count_columns(graph, plan, &s);
    spx_free(work);
    return SPRAX_OK;
}

sprax_status spx_elimination_plan(const spx_fill_graph *graph, double weight,
                                  double most_operations, spx_elimination *plan)
{
    SPX_TRY(try_order(graph, false, plan));
    /* Dissection takes as long as this many operations. It tends to save half, at best 90%. */
    const double its_cost = 2e5 * graph->n + 1e4 * (double)graph->start[graph->n];
    const double operations = weight * plan->operations;
    if (operations / 2 < its_cost || its_cost + operations / 10 > most_operations) return SPRAX_OK;
    spx_elimination other;
    const sprax_status status = try_order(graph, true, &other);
    if (status == SPRAX_OK && other.operations < plan->operations) {
        spx_elimination_free(plan);
        *plan = other;
    } else {
        spx_elimination_free(&other);
    }
    return status;
}

void spx_elimination_free(spx_elimination *plan)
{
    spx_free(plan->order);
    spx_free(plan->parent);
    spx_free(plan->count);
    *plan = (spx_elimination){0};
}
