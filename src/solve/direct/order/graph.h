/* The graph of a square matrix. */
#ifndef SPX_SOLVE_DIRECT_ORDER_GRAPH_H
#define SPX_SOLVE_DIRECT_ORDER_GRAPH_H

#include <sprax/plugin.h>

/* Undirected, with no loops. A vertex's neighbours come in any order. */
typedef struct {
    int32_t n;
    int64_t *start;
    int32_t *adjacent;
    int32_t *weight; /* the unknowns that each vertex stands for; NULL for one each */
} spx_fill_graph;

static inline int32_t spx_vertex_weight(const spx_fill_graph *graph, int32_t vertex)
{
    return graph->weight ? graph->weight[vertex] : 1;
}

/* The graph of B + B^T, where row i of B is row row_order[i] of A; NULL stands for B = A. */
sprax_status spx_fill_graph_create(const sprax_csr *a, const int32_t *row_order,
                                   spx_fill_graph *graph);

/* Room for a graph with weights, and at most so many vertices and ends of edges. Release it
 * whatever the status. */
sprax_status spx_fill_graph_allocate(int32_t n, int64_t ends, spx_fill_graph *graph);
void spx_fill_graph_free(spx_fill_graph *graph);

/* The share of off-diagonal entries whose mirror image is stored too. */
sprax_status spx_pattern_symmetry(const sprax_csr *a, double *share);

#endif
