/* Small sets of vertices that cut a graph in two. */
#ifndef SPX_SOLVE_DIRECT_ORDER_SEPARATOR_H
#define SPX_SOLVE_DIRECT_ORDER_SEPARATOR_H

#include "solve/direct/order/graph.h"

#include <math.h>

enum { SPX_SEPARATOR = 2 };

/* No edge joins side 0 to side 1. */
typedef struct {
    uint8_t *side;     /* by vertex: 0, 1 or SPX_SEPARATOR */
    int32_t weight[3]; /* of each */
    bool is_level;     /* of a search: the graph is like a grid */
} spx_cut;

/* Lower is better: a ratio that is least for a small separator between equal sides. Each cut
 * has a fixed price too, so that lopping off a twig does not win. */
static inline double spx_cut_cost(const int32_t weight[3])
{
    const double total = (double)weight[0] + weight[1] + weight[SPX_SEPARATOR];
    return (weight[SPX_SEPARATOR] + sqrt(total) / 4) / ((weight[0] + 1e-3) * (weight[1] + 1e-3));
}

/* separator.c. The graph has weights, and is numbered as a breadth-first search meets it. A
 * level of that search is taken at once if it weighs less than `light`. */
sprax_status spx_find_cut(const spx_fill_graph *graph, double light, spx_cut *cut);

/* refinement.c: moves the separator while that lowers the cost. It needs only the sides set. */
typedef struct spx_refiner spx_refiner;

spx_refiner *spx_refiner_create(const spx_fill_graph *largest); /* release it with spx_free */
void spx_refine_cut(spx_refiner *refiner, const spx_fill_graph *graph, spx_cut *cut);

/* clusters.c: a smaller graph, whose vertices are clusters of a few of the given one's. */
typedef struct {
    spx_fill_graph graph;
    int32_t *strength; /* the edges that each edge stands for; NULL for one each */
    int32_t *cluster_of;
} spx_clustering;

/* Release the result whatever the status. */
sprax_status spx_cluster(const spx_clustering *fine, int members, int32_t heaviest,
                         spx_clustering *coarse);
void spx_clustering_free(spx_clustering *clustering);

#endif
