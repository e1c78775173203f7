/* Merging the unknowns of one node of a mesh, so that orderings and analyses see fewer edges. */
#ifndef SPX_SOLVE_DIRECT_ORDER_TWINS_H
#define SPX_SOLVE_DIRECT_ORDER_TWINS_H

#include "solve/direct/order/graph.h"

/* Twins are successive vertices that are joined to each other and to the same others. */
typedef struct {
    spx_fill_graph graph; /* with a vertex for each run of twins */
    int32_t *first;       /* where each run begins; NULL if there are too few */
} spx_twins;

/* Release the result whatever the status. */
sprax_status spx_twins_merge(const spx_fill_graph *graph, spx_twins *twins);
void spx_twins_free(spx_twins *twins);

#endif
