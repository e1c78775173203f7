/* The graph of a square matrix, and orders of it that reduce fill. */
#ifndef SPX_SOLVE_DIRECT_FILL_ORDER_H
#define SPX_SOLVE_DIRECT_FILL_ORDER_H

#include <sprax/plugin.h>

/* Undirected, with no loops. A vertex's neighbours come in any order. */
typedef struct {
    int32_t n;
    int64_t *start;
    int32_t *adjacent;
} spx_fill_graph;

/* The graph of B + B^T, where row i of B is row row_order[i] of A; NULL stands for B = A. */
sprax_status spx_fill_graph_create(const sprax_csr *a, const int32_t *row_order,
                                   spx_fill_graph *graph);
void spx_fill_graph_free(spx_fill_graph *graph);

/* The share of off-diagonal entries whose mirror image is stored too. */
sprax_status spx_pattern_symmetry(const sprax_csr *a, double *share);

/* Vertex order[k] is eliminated at step k. Nested dissection costs some five times as much, and
 * leaves *found false where METIS is missing or cannot take the graph. */
sprax_status spx_minimum_degree(const spx_fill_graph *graph, int32_t *order);
sprax_status spx_nested_dissection(const spx_fill_graph *graph, int32_t *order, bool *found);

/* What spx_minimum_degree runs without SuiteSparse. */
sprax_status spx_own_minimum_degree(const spx_fill_graph *graph, int32_t *order);

#endif
