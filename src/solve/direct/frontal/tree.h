/* The assembly tree: the fronts, in postorder, as they are if no pivot is delayed. */
#ifndef SPX_SOLVE_DIRECT_FRONTAL_TREE_H
#define SPX_SOLVE_DIRECT_FRONTAL_TREE_H

#include "solve/direct/order/elimination.h"

typedef struct {
    int32_t first, pivots; /* it eliminates steps [first, first + pivots) */
    int32_t rest;          /* how many later steps it updates */
    int32_t parent;
    int32_t child, sibling; /* its first child, and its parent's next one */
    int64_t rest_start;     /* where those later steps are listed */
} spx_tree_node;

typedef struct {
    int32_t count;
    spx_tree_node *node;
    int32_t *order, *place; /* the vertex of a step, and the step of a vertex */
    int32_t *rest;          /* each node's list is ascending; NULL until spx_tree_list_rest */
    double entries, largest_front;
} spx_tree;

/* Release it whatever the status. */
sprax_status spx_tree_create(int32_t n, const spx_elimination *plan, spx_tree *tree);
sprax_status spx_tree_list_rest(const spx_fill_graph *graph, spx_tree *tree);
void spx_tree_free(spx_tree *tree);

/* The entries of one triangular factor that a node holds. */
static inline double spx_tree_node_entries(const spx_tree_node *node)
{
    return node->pivots * (0.5 * (node->pivots + 1) + node->rest);
}

/* Shares whole subtrees among `parts` threads. owner[node] is a part, or `parts` for the nodes near
 * the roots, which come afterwards and share their dense work instead. */
sprax_status spx_tree_share(const spx_tree *tree, int parts, int16_t *owner);

#endif
