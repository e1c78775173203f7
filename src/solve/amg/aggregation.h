/* Grouping the nodes of a graph into aggregates. */
#ifndef SPX_SOLVE_AMG_AGGREGATION_H
#define SPX_SOLVE_AMG_AGGREGATION_H

#include "solve/amg/coarsening_kernels.h"
#include "solve/amg/wide_rows.h"

/* A node is `size` neighbouring unknowns. */
typedef struct {
    int size;
    int64_t count;  /* of the aggregates that this rank's nodes and its ghosts belong to */
    int32_t *label; /* by node and ghost: its aggregate, or -1 where the smoother needs no help */
    /* Across ranks, those two follow from these: the ranks that formed the aggregates, and for each
     * of this rank's nodes the place of its aggregate there, or -1. */
    sprax_distribution *formed;
    int64_t *place;
} spx_aggregates;

void spx_aggregates_free(spx_aggregates *aggregates);

static inline bool spx_aggregates_exist(const spx_aggregates *aggregates)
{
    return aggregates->label || aggregates->formed;
}

/* How far an aggregate reaches from its root. Two links, which is aggressive coarsening, save
 * set-up at little cost in iterations where nodes have strong links in three dimensions. */
typedef enum { SPX_ONE_LINK, SPX_TWO_LINKS, SPX_TWO_LINKS_IF_WELL_LINKED } spx_reach;

/* Follows the entries of `graph`, that of the nodes of `wide`, whose strength is not 0. Fills in
 * `count` and `label` or, across ranks, `formed` and `place`. */
sprax_status spx_aggregate(const spx_wide_rows *wide, const sprax_csr *graph,
                           const uint8_t *strength, spx_reach reach, spx_aggregates *aggregates);

#endif
