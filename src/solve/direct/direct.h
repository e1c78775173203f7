/* Choosing a sparse factorisation, and what it would cost. */
#ifndef SPX_SOLVE_DIRECT_DIRECT_H
#define SPX_SOLVE_DIRECT_DIRECT_H

#include <sprax/plugin.h>

typedef struct {
    double operations; /* floating-point operations of the factorisation */
    double bytes;      /* its peak memory */
} spx_direct_cost;

/* The `direct` preconditioner, unless it would cost more than `most_operations` or not fit in
 * memory: then *m is NULL and the status is SPRAX_OK. The analysis that predicts the cost is the
 * factorisation's own, so saying yes wastes nothing. A shared matrix is gathered on one rank for
 * it. */
sprax_status spx_direct_create_within(const sprax_problem *problem, double most_operations,
                                      spx_direct_cost *cost, sprax_matrix **m);

/* Whether `m` is a factorisation that found its matrix singular to working precision. */
bool spx_direct_found_singular(const sprax_matrix *m);

#endif
