/* Grouping the nodes of a graph into aggregates. */
#ifndef SPX_SOLVE_AMG_AGGREGATION_H
#define SPX_SOLVE_AMG_AGGREGATION_H

#include "solve/amg/coarsening_kernels.h"

/* Follows the entries of `graph` whose strength is not 0. Fills in `count` and `label`. An
 * aggressive aggregate reaches two links from its root instead of one. */
sprax_status spx_aggregate(const sprax_csr *graph, const uint8_t *strength, bool aggressive,
                           spx_aggregates *aggregates);

#endif
