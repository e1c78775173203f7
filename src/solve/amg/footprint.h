/* Across ranks, a rank's prolongator is a matrix of one process on its *footprint*: the rows of the
 * next level that it reaches, its own or not. Those are few, so whole footprints are exchanged. */
#ifndef SPX_SOLVE_AMG_FOOTPRINT_H
#define SPX_SOLVE_AMG_FOOTPRINT_H

#include "solve/amg/aggregation.h"

/* A level of at most this many rows is on one rank, where it can be solved densely. */
enum { SPX_MOST_DENSE = 600 };

/* All NULL on one process. */
typedef struct {
    spx_exchange *exchange; /* its owners are the next level's distribution */
    int64_t *place;         /* of each row, ascending */
    sprax_vector *values;
} spx_footprint;

/* Places the next level, which has `modes` rows an aggregate, on as few ranks as leave each about
 * `rank_rows`. Sets the aggregates' `count` and `label`. Free it even after a failure. */
sprax_status spx_footprint_create(const spx_wide_rows *wide, int modes, int64_t rank_rows,
                                  spx_aggregates *aggregates, spx_footprint *footprint);
void spx_footprint_free(spx_footprint *footprint);

/* `values` takes those of a vector of the next level. */
sprax_status spx_footprint_fetch(const spx_footprint *footprint, const sprax_vector *coarse);

/* The vector becomes the sum of the ranks' `values`. */
sprax_status spx_footprint_add_up(const spx_footprint *footprint, sprax_vector *coarse);

#endif
