/* Relaxed amalgamation (Duff and Reid 1983; Ashcraft and Grimes 1989): a node joins its parent
 * where a model says that the zeros which it then stores cost less than a front of its own. */
#include "solve/direct/frontal/tree.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>

/* In nanoseconds on a current core; only the ratios matter. */
static const double per_front = 150, per_row = 6, per_passed_entry = 1.2, per_stored_entry = 3,
                    per_operation = 0.04;

static double node_time(const spx_tree_node *node)
{
    const double k = node->pivots, r = node->rest;
    return per_front + per_row * (k + r) + per_passed_entry * r * r / 2 +
           per_stored_entry * spx_tree_node_entries(node) +
           per_operation * k * (k * k / 3 + k * r + r * r);
}

/* A step's pivots become 0 when it joins its parent. */
static void consider_joining(const spx_elimination *plan, int32_t child, int32_t *pivots)
{
    const int32_t parent = plan->parent[child];
    const double rest = plan->count[child] - 1, front = pivots[parent] + plan->count[parent] - 1;
    const double zeros = pivots[child] * (front - rest);
    const double cost = zeros * (per_stored_entry + per_operation * (front + rest + pivots[child]));
    if (cost > per_front + per_row * rest + per_passed_entry * rest * rest / 2) return;
    pivots[parent] += pivots[child];
    pivots[child] = 0;
}

/* Each step's fullest child goes first: it often costs no zeros, unless others went before. */
static void amalgamate(int32_t n, const spx_elimination *plan, int32_t *pivots, int32_t *child,
                       int32_t *sibling)
{
    for (int32_t k = 0; k < n; k++) child[k] = SPX_NO_NODE;
    for (int32_t k = 0; k < n; k++) {
        pivots[k] = 1;
        for (int32_t c = child[k]; c != SPX_NO_NODE; c = sibling[c])
            consider_joining(plan, c, pivots);
        if (plan->parent[k] == SPX_NO_NODE) continue;
        int32_t *link = &child[plan->parent[k]];
        if (*link != SPX_NO_NODE && plan->count[*link] > plan->count[k]) link = &sibling[*link];
        sibling[k] = *link;
        *link = k;
    }
}

static void lay_out(int32_t n, const spx_elimination *plan, const int32_t *pivots, int32_t *node_of,
                    spx_tree *tree)
{
    int32_t count = 0, end = 0;
    int64_t listed = 0;
    for (int32_t k = 0; k < n; k++) {
        if (pivots[k] == 0) continue;
        end += pivots[k];
        /* `first` starts at the end, and comes down as the steps are placed. */
        tree->node[count] = (spx_tree_node){
            end, pivots[k], plan->count[k] - 1, SPX_NO_NODE, SPX_NO_NODE, SPX_NO_NODE, listed};
        listed += plan->count[k] - 1;
        tree->entries += spx_tree_node_entries(&tree->node[count]);
        tree->largest_front = fmax(tree->largest_front, pivots[k] + plan->count[k] - 1);
        node_of[k] = count++;
    }
    for (int32_t k = n - 1; k >= 0; k--) {
        if (pivots[k] == 0) node_of[k] = node_of[plan->parent[k]];
        spx_tree_node *node = &tree->node[node_of[k]];
        tree->order[--node->first] = plan->order[k];
        tree->place[plan->order[k]] = node->first;
        if (pivots[k] == 0 || plan->parent[k] == SPX_NO_NODE) continue;
        node->parent = node_of[plan->parent[k]];
        node->sibling = tree->node[node->parent].child;
        tree->node[node->parent].child = node_of[k];
    }
}

sprax_status spx_tree_create(int32_t n, const spx_elimination *plan, spx_tree *tree)
{
    *tree =
        (spx_tree){.order = spx_alloc(n, sizeof(int32_t)), .place = spx_alloc(n, sizeof(int32_t))};
    int32_t *pivots = spx_alloc(n, sizeof *pivots), *node_of = spx_alloc(n, sizeof *node_of);
    if (tree->order && tree->place && pivots && node_of) {
        amalgamate(n, plan, pivots, tree->order, tree->place);
        for (int32_t k = 0; k < n; k++) tree->count += pivots[k] > 0;
        tree->node = spx_alloc(tree->count, sizeof *tree->node);
        if (tree->node) lay_out(n, plan, pivots, node_of, tree);
    }
    spx_free(pivots);
    spx_free(node_of);
    return tree->node ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Step i is in the lists of the nodes on the paths from its earlier neighbours up to its own. */
static void walk_rows(const spx_fill_graph *graph, const int32_t *node_of, int32_t *latest,
                      spx_tree *tree)
{
    for (int32_t i = 0; i < graph->n; i++) {
        const int32_t vertex = tree->order[i], own = node_of[vertex];
        for (int64_t e = graph->start[vertex]; e < graph->start[vertex + 1]; e++)
            for (int32_t s = node_of[graph->adjacent[e]]; (s < own) & (latest[s] != i);
                 s = tree->node[s].parent) {
                latest[s] = i;
                tree->rest[tree->node[s].rest_start++] = i;
            }
    }
}

sprax_status spx_tree_list_rest(const spx_fill_graph *graph, spx_tree *tree)
{
    int64_t listed = 0;
    for (int32_t s = 0; s < tree->count; s++) listed += tree->node[s].rest;
    int32_t *node_of = spx_alloc((int64_t)graph->n + tree->count, sizeof *node_of);
    if (!node_of) return SPRAX_ERROR_MEMORY;
    tree->rest = spx_alloc(listed, sizeof *tree->rest);
    if (tree->rest) {
        int32_t *latest = node_of + graph->n;
        for (int32_t s = 0; s < tree->count; s++) {
            const spx_tree_node *node = &tree->node[s];
            latest[s] = SPX_NO_NODE;
            for (int32_t k = 0; k < node->pivots; k++) node_of[tree->order[node->first + k]] = s;
        }
        walk_rows(graph, node_of, latest, tree);
        for (int32_t s = 0; s < tree->count; s++) tree->node[s].rest_start -= tree->node[s].rest;
    }
    spx_free(node_of);
    return tree->rest ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

void spx_tree_free(spx_tree *tree)
{
    spx_free(tree->node);
    spx_free(tree->order);
    spx_free(tree->place);
    spx_free(tree->rest);
    *tree = (spx_tree){0};
}

/* Deals out the subtrees that take at most `limit`, in runs. Returns the time of the whole. */
static double deal(const spx_tree *tree, const double *below, double limit, int parts,
                   int16_t *owner)
{
    const double worth_sharing = 1e5;
    double top = 0, shared = 0, dealt = 0, slowest = 0, load[SPX_MAX_THREADS] = {0};
    for (int32_t s = 0; s < tree->count; s++) {
        const double time = node_time(&tree->node[s]);
        if (below[s] <= limit)
            shared += time;
        else
            top += time > worth_sharing ? time * (0.3 + 0.7 / parts) : time;
    }
    for (int32_t s = tree->count - 1; s >= 0; s--) {
        const int32_t parent = tree->node[s].parent;
        if (below[s] > limit) {
            owner[s] = (int16_t)parts;
        } else if (parent != SPX_NO_NODE && owner[parent] != parts) {
            owner[s] = owner[parent];
        } else {
            owner[s] = (int16_t)fmin(parts - 1, (dealt + below[s] / 2) / shared * parts);
            dealt += below[s];
            load[owner[s]] += below[s];
            slowest = fmax(slowest, load[owner[s]]);
        }
    }
    return top + slowest;
}

/* After Geist and Ng (1989). No subtree takes long, because only part 0 can see an interrupt. */
sprax_status spx_tree_share(const spx_tree *tree, int parts, int16_t *owner)
{
    enum { TRIES = 8 };
    const double longest_subtree = 2e8;
    double *below = spx_alloc_zeroed(tree->count, sizeof *below), total = 0;
    if (!below) return SPRAX_ERROR_MEMORY;
    for (int32_t s = 0; s < tree->count; s++) {
        below[s] += node_time(&tree->node[s]);
        *(tree->node[s].parent == SPX_NO_NODE ? &total : &below[tree->node[s].parent]) += below[s];
    }
    double limit = fmin(1.1 * total / parts, longest_subtree), best = limit, least = INFINITY;
    for (int attempt = 0; attempt < TRIES; attempt++) {
        const double time = deal(tree, below, limit, parts, owner);
        if (time < least) least = time, best = limit;
        limit *= 0.65;
    }
    deal(tree, below, best, parts, owner);
    spx_free(below);
    return SPRAX_OK;
}
