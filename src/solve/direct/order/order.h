/* Orders of a graph that reduce fill. Vertex order[k] is eliminated at step k. */
#ifndef SPX_SOLVE_DIRECT_ORDER_ORDER_H
#define SPX_SOLVE_DIRECT_ORDER_ORDER_H

#include "solve/direct/order/graph.h"

/* Orders the first `inner` vertices. The others are a halo, which counts in their degrees. */
sprax_status spx_minimum_degree(const spx_fill_graph *graph, int32_t inner, int32_t *order);

/* It cuts deeper where an operation has more `weight`. The result does not depend on the threads.
 */
sprax_status spx_nested_dissection(const spx_fill_graph *graph, double weight, int32_t *order);

/* Of a real Cholesky factorisation. */
typedef struct {
    double operations, entries;
} spx_fill_estimate;

/* A rough cost for the price of a few products: near the truth on even meshes, and far too high on
 * graded ones and networks. It stops counting past `enough` operations. The cost is 0 where the
 * graph, which may have loops, is too unlike a mesh to say. */
sprax_status spx_estimate_fill(const spx_fill_graph *graph, double enough, spx_fill_estimate *fill);

#endif
