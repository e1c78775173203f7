/* The steps of aggregation, shared by its pass within a rank and its rounds between ranks. */
#ifndef SPX_SOLVE_AMG_GROUPING_H
#define SPX_SOLVE_AMG_GROUPING_H

#include "solve/amg/aggregation.h"

/* The labels of nodes that are in no aggregate. */
enum { SPX_FREE = -2, SPX_ALONE = -1 };

/* No second link passes through a row this long: each neighbour would walk it again. */
enum { SPX_HUB = 256 };

typedef struct {
    const sprax_csr *graph; /* columns past its rows are ghosts */
    const uint8_t *strength;
    int links;      /* that an aggregate reaches from its root */
    bool scattered; /* so many links leave the ranks that no aggregate may ignore them */
    int32_t *label, *next;
} spx_grouping;

/* aggregation.c. Forms aggregates of free nodes, ghosts too, in `label`. Lists their roots in
 * `next`, and returns how many there are. */
int64_t spx_grouping_propose(const spx_grouping *job);

/* `next` becomes `label`, with each free node given that of its strongest neighbour. */
void spx_grouping_join(const spx_grouping *job);

/* crossing.c. Completes the `count` aggregates that this rank has formed in `label`. */
sprax_status spx_aggregate_across(const spx_exchange *ghosts, const spx_grouping *job,
                                  int64_t count, spx_aggregates *aggregates);

#endif
