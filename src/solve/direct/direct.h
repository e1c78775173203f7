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

/* A rough cost for the price of a few products: near the truth on even meshes, and far too high on
 * graded ones and networks. It stops counting past `enough` operations. The cost is 0 where the
 * matrix is too unlike a mesh to say. */
sprax_status spx_direct_estimate(const sprax_csr *a, bool symmetric, double enough,
                                 spx_direct_cost *cost);

/* Whether `m` is a factorisation that found its matrix singular to working precision. */
bool spx_direct_found_singular(const sprax_matrix *m);

#endif
