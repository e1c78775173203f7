/* What eliminating a graph in a given order leads to. */
#ifndef SPX_SOLVE_DIRECT_ORDER_ELIMINATION_H
#define SPX_SOLVE_DIRECT_ORDER_ELIMINATION_H

#include "solve/direct/order/graph.h"

enum { SPX_NO_NODE = -1 };

/* The steps are a postorder of the elimination tree. All arrays but `order` speak of steps. */
typedef struct {
    int32_t *order;
    int32_t *parent;
    int32_t *count;    /* of a column of L, with its diagonal */
    double operations; /* of a real Cholesky factorisation */
} spx_elimination;

/* Orders a mesh with much fill by nested dissection and any other graph by minimum degree; and by
 * the other too, where that may repay its cost and bring the operations, each of this `weight`,
 * below `most_operations`. A weight of 0 asks for minimum degree. Release it whatever the status.
 */
sprax_status spx_elimination_plan(const spx_fill_graph *graph, double weight,
                                  double most_operations, spx_elimination *plan);
void spx_elimination_free(spx_elimination *plan);

#endif
