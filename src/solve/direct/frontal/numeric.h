/* The numerical phase of the multifrontal method. */
#ifndef SPX_SOLVE_DIRECT_FRONTAL_NUMERIC_H
#define SPX_SOLVE_DIRECT_FRONTAL_NUMERIC_H

#include "solve/direct/factoriser.h"
#include "solve/direct/frontal/front_kernels.h"
#include "solve/direct/frontal/tree.h"

typedef struct {
    spx_front_kind kind;
    spx_tree tree;
    int32_t *row_order, *row_place; /* A's row at a step, and back; NULL where the tree's serve */
    double operations;
} spx_frontal_plan;

typedef struct spx_frontal_chunk spx_frontal_chunk;

typedef struct {
    spx_front_factors *front; /* one a node */
    spx_frontal_chunk *chunks;
    int parts;
    int16_t *owner; /* see spx_tree_share */
    int64_t entries;
    int32_t largest_front;
    double least_pivot, largest_entry;
} spx_frontal_factors;

/* Release the factors whatever the status. Their bits do not depend on the number of threads. */
sprax_status spx_frontal_factorise(const spx_frontal_plan *plan, const spx_system *system,
                                   spx_frontal_factors *factors);
void spx_frontal_factors_free(spx_frontal_factors *factors);

#endif
