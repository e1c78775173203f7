/* What eliminating a graph in a given order leads to. */
#ifndef SPX_SOLVE_DIRECT_FRONTAL_ELIMINATION_H
#define SPX_SOLVE_DIRECT_FRONTAL_ELIMINATION_H

#include "solve/direct/fill_order.h"

enum { SPX_NO_NODE = -1 };

/* The steps are a postorder of the elimination tree. All arrays but `order` speak of steps. */
typedef struct {
    int32_t *order;
    int32_t *parent;
    int32_t *count;             /* of a column of L, with its diagonal */
    double entries, operations; /* of a real Cholesky factorisation */
} spx_elimination;

/* Orders by minimum degree, and also by nested dissection where that is likely to repay its cost
 * and might bring the operations below `most_operations`. Release it whatever the status. */
sprax_status spx_elimination_plan(const spx_fill_graph *graph, double weight,
                                  double most_operations, spx_elimination *plan);
void spx_elimination_free(spx_elimination *plan);

#endif
