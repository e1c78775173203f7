/* A rank's rows of a level as one CSR matrix, on which the loops of one process run unchanged. */
#ifndef SPX_SOLVE_AMG_WIDE_ROWS_H
#define SPX_SOLVE_AMG_WIDE_ROWS_H

#include "linalg/ranks/shared.h"

/* A halo part whose ghosts are completed to whole nodes. */
typedef struct {
    sprax_csr a;   /* only its columns are its own */
    int64_t *node; /* the places of the ghost nodes, ascending */
} spx_node_halo;

sprax_status spx_node_halo_create(const sprax_matrix *a, int size, spx_node_halo *halo);
void spx_node_halo_free(spx_node_halo *halo);

typedef struct {
    const sprax_comm *comm;
    sprax_csr a; /* the rank's own columns come first, and then whole ghost nodes */
    spx_exchange *by_row, *by_node; /* of those ghosts; NULL on one process */
} spx_wide_rows;

/* Each rank holds whole nodes of `size` unknowns. Without ghosts it borrows the matrix's arrays.
 * Free it even after a failure. */
sprax_status spx_wide_rows_create(const sprax_matrix *a, int size, spx_wide_rows *wide);
void spx_wide_rows_free(spx_wide_rows *wide);

/* Puts the ghosts' items after this rank's own. A NULL plan has none. */
sprax_status spx_append_ghosts(const spx_exchange *plan, size_t item_size, void *items);

#endif
