/* Grouping the nodes of a graph into aggregates. */
#ifndef SPX_SOLVE_AMG_AGGREGATION_H
#define SPX_SOLVE_AMG_AGGREGATION_H

#include "solve/amg/coarsening_kernels.h"

/* How far an aggregate reaches from its root. Two links, which is aggressive coarsening, save
 * set-up at little cost in iterations where nodes have strong links in three dimensions. */
typedef enum { SPX_ONE_LINK, SPX_TWO_LINKS, SPX_TWO_LINKS_IF_WELL_LINKED } spx_reach;

/* Follows the entries of `graph` whose strength is not 0. Fills in `count` and `label`. */
sprax_status spx_aggregate(const sprax_csr *graph, const uint8_t *strength, spx_reach reach,
                           spx_aggregates *aggregates);

#endif
