/* The elimination tree (Liu 1986) and the column counts (Gilbert, Ng and Peyton 1994), in time
 * nearly linear in the size of the graph. */
#include "solve/direct/order/elimination.h"

#include "base/memory.h"
#include "base/status.h"
#include "solve/direct/order/order.h"
#include "solve/direct/order/twins.h"

#include <math.h>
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

/* Row i of L is a subtree. Adding its weight at each of its leaves, and taking that away where the
 * paths from successive leaves meet and above its root, makes a column's count the sum over its
 * subtree. */
static void count_columns(const spx_fill_graph *graph, spx_elimination *plan, const scratch *s)
{
    int32_t *count = plan->count;
    for (int32_t k = 0; k < graph->n; k++) {
        count[k] = s->first[k] == k ? spx_vertex_weight(graph, plan->order[k]) : 0;
        s->ancestor[k] = k;
        s->latest_first[k] = s->latest_leaf[k] = SPX_NO_NODE;
    }
    for (int32_t k = 0; k < graph->n; k++) {
        const int32_t vertex = plan->order[k], parent = plan->parent[k];
        for (int64_t e = graph->start[vertex]; e < graph->start[vertex + 1]; e++) {
            const int32_t i = s->place[graph->adjacent[e]];
            if ((i < k) | (s->first[k] <= s->latest_first[i])) continue;
            const int32_t weight = spx_vertex_weight(graph, graph->adjacent[e]);
            count[k] += weight;
            if (s->latest_leaf[i] != SPX_NO_NODE)
                count[find_root(s->ancestor, s->latest_leaf[i])] -= weight;
            s->latest_first[i] = s->first[k];
            s->latest_leaf[i] = k;
        }
        if (parent == SPX_NO_NODE) continue;
        count[parent] -= spx_vertex_weight(graph, vertex);
        s->ancestor[k] = parent;
    }
    for (int32_t k = 0; k < graph->n; k++) {
        if (plan->parent[k] != SPX_NO_NODE) count[plan->parent[k]] += count[k];
        for (int32_t twin = 0; twin < spx_vertex_weight(graph, plan->order[k]); twin++)
            plan->operations += (double)(count[k] - twin) * (count[k] - twin);
    }
}

static sprax_status allocate(int32_t n, spx_elimination *plan)
{
    *plan = (spx_elimination){.order = spx_alloc(n, sizeof(int32_t)),
                              .parent = spx_alloc(n, sizeof(int32_t)),
                              .count = spx_alloc(n, sizeof(int32_t))};
    return plan->order && plan->parent && plan->count ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status try_order(const spx_fill_graph *graph, bool dissect, double weight,
                              spx_elimination *plan)
{
    const int64_t n = graph->n;
    SPX_TRY(allocate(graph->n, plan));
    SPX_TRY(dissect ? spx_nested_dissection(graph, weight, plan->order)
                    : spx_minimum_degree(graph, graph->n, plan->order));
    int32_t *work = spx_alloc(5 * n, sizeof *work);
    if (!work) return SPRAX_ERROR_MEMORY;
    const scratch s = {work, work + n, work + 2 * n, work + 3 * n, work + 4 * n};
    find_parents(graph, plan, &s);
    postorder(graph->n, plan, &s);
    count_columns(graph, plan, &s);
    spx_free(work);
    return SPRAX_OK;
}

static sprax_status choose_order(const spx_fill_graph *graph, double weight, double most_operations,
                                 spx_elimination *plan)
{
    enum { SMALL = 8000, LARGE = 200000 }; /* vertices */
    /* Either order takes about as long as this many operations. */
    const double an_order = 4e3 * ((double)graph->start[graph->n] + 4.0 * graph->n);
    const double much = 0.7 * an_order / fmax(weight, 1);
    spx_fill_estimate fill = {0};
    if (graph->n > SMALL && weight > 0) SPX_TRY(spx_estimate_fill(graph, much, &fill));
    const bool dissect = fill.operations > (graph->n > LARGE ? much / 20 : much);
    SPX_TRY(try_order(graph, dissect, weight, plan));
    /* Dissection tends to save half, and at best 90%. Minimum degree seldom saves anything. */
    const double operations = weight * plan->operations;
    if (operations < (dissect ? 20 : 4) * an_order ||
        an_order + operations / (dissect ? 2 : 10) > most_operations)
        return SPRAX_OK;
    spx_elimination other;
    const sprax_status status = try_order(graph, !dissect, weight, &other);
    if (status == SPRAX_OK && other.operations < plan->operations) {
        spx_elimination_free(plan);
        *plan = other;
    } else {
        spx_elimination_free(&other);
    }
    return status;
}

/* A run of twins is a chain of steps, whose children hang from its first. */
static sprax_status expand(int32_t n, const spx_twins *twins, const spx_elimination *runs,
                           spx_elimination *plan)
{
    const int32_t count = twins->graph.n;
    SPX_TRY(allocate(n, plan));
    int32_t *first_step = spx_alloc(count, sizeof *first_step), step = n;
    if (!first_step) return SPRAX_ERROR_MEMORY;
    for (int32_t k = count - 1; k >= 0; k--) {
        int32_t parent = runs->parent[k] == SPX_NO_NODE ? SPX_NO_NODE : first_step[runs->parent[k]];
        for (int32_t twin = twins->graph.weight[runs->order[k]] - 1; twin >= 0; twin--) {
            plan->order[--step] = twins->first[runs->order[k]] + twin;
            plan->count[step] = runs->count[k] - twin;
            plan->parent[step] = parent;
            parent = step;
        }
        first_step[k] = step;
    }
    plan->operations = runs->operations;
    spx_free(first_step);
    return SPRAX_OK;
}

sprax_status spx_elimination_plan(const spx_fill_graph *graph, double weight,
                                  double most_operations, spx_elimination *plan)
{
    spx_twins twins;
    spx_elimination runs = {0};
    *plan = runs;
    sprax_status status = spx_twins_merge(graph, &twins);
    if (status == SPRAX_OK)
        status = twins.first ? choose_order(&twins.graph, weight, most_operations, &runs)
                             : choose_order(graph, weight, most_operations, plan);
    if (status == SPRAX_OK && twins.first) status = expand(graph->n, &twins, &runs, plan);
    spx_elimination_free(&runs);
    spx_twins_free(&twins);
    return status;
}

void spx_elimination_free(spx_elimination *plan)
{
    spx_free(plan->order);
    spx_free(plan->parent);
    spx_free(plan->count);
    *plan = (spx_elimination){0};
}
