/* What lets the solver's code treat a matrix of one process and a shared one alike. */
#ifndef SPX_SOLVE_RANKS_ROWS_H
#define SPX_SOLVE_RANKS_ROWS_H

#include "linalg/ranks/shared.h"

/* This rank's diagonal block, or NULL where only products are possible. */
static inline const sprax_csr *spx_local_csr(const sprax_matrix *a)
{
    return spx_matrix_csr(spx_matrix_local(a));
}

/* The rest of its rows, or NULL on one process. */
static inline const sprax_csr *spx_halo_csr(const sprax_matrix *a)
{
    return a->shared ? &a->shared->halo : NULL;
}

/* Whether its vectors are not those of one process: so also where one rank has an order of its own.
 */
static inline bool spx_is_distributed(const sprax_matrix *a)
{
    return !spx_extent_is_whole(a->rows) || !spx_extent_is_whole(a->cols);
}

/* The caller's number for one of this rank's rows, for messages. */
static inline int64_t spx_row_name(const sprax_problem *problem, int64_t row)
{
    return spx_global_index(problem->a->rows, problem->order ? problem->order[row] : row);
}

/* Part of one column, as a view on the stack. */
static inline sprax_vector spx_vector_part(const sprax_vector *x, int64_t first, spx_extent rows)
{
    return (sprax_vector){x->type, rows, 1, x->array, x->first + first};
}

/* The rank with the most indices, which speaks for all. */
int spx_fullest_rank(spx_extent extent);

/* A copy of x, which may be on any distribution, on that of `rows`. */
sprax_status spx_vector_onto(const sprax_vector *x, spx_extent rows, sprax_vector **y);

/* Adds each ghost's value to its owner's. */
sprax_status spx_add_to_owners(spx_exchange *plan, sprax_type type, const void *ghosts,
                               void *owned);

#endif
