/* Rows on their way between ranks: what the files of this folder share for making matrices. */
#ifndef SPX_LINALG_RANKS_ROWS_H
#define SPX_LINALG_RANKS_ROWS_H

#include "format/arrays.h"
#include "linalg/ranks/shared.h"

/* The place of this rank's first index. Here a replicated index is its own place. */
static inline int64_t spx_first_place(const sprax_distribution *d)
{
    return d->kind == SPX_REPLICATED ? 0 : d->first[d->comm->rank];
}

/* spx_distribution_places with that meaning, in place. */
sprax_status spx_indices_to_places(const sprax_distribution *d, int64_t count, int64_t *indices);

/* Compressed rows whose columns are places, in arrays that are another's. */
typedef struct {
    sprax_type type;
    int64_t rows;
    spx_indices start, place;
    const void *value;
    const int32_t *order; /* row i is row order[i] of the arrays; NULL for none */
    bool canonical;       /* known to ascend in each row */
} spx_row_view;

spx_row_view spx_placed_rows_view(const spx_placed_rows *rows);

/* The local part gets the places [first, first + count). `split` is all zeros on failure. */
sprax_status spx_rows_split(const spx_row_view *rows, int64_t first, int64_t count,
                            spx_split_rows *split);

/* What the columns of split rows are called where the rows are joined. */
typedef struct {
    int64_t first;        /* local column j is first + j, */
    const int64_t *local; /* or local[j] unless this is NULL */
    const int64_t *ghost;
} spx_column_names;

/* Joins rows index[0] to index[count - 1], or the first `count` for NULL. Row k goes to start[k].
 */
void spx_rows_join(const spx_split_rows *split, const spx_column_names *names, int64_t count,
                   const int32_t *index, const int64_t *start, int64_t *place, void *value);

/* spx_rows_fetch under any names. */
sprax_status spx_rows_fetch_named(const spx_exchange *plan, const spx_split_rows *split,
                                  const spx_column_names *names, spx_placed_rows *ghost_rows);

/* The global indices of a matrix's columns on this rank: its own, and then its ghosts. */
sprax_status spx_matrix_column_indices(const sprax_matrix *a, const sprax_distribution *cols,
                                       int64_t **indices);

/* Entries of any row. */
typedef struct {
    sprax_type type;
    int64_t count;
    const int64_t *row; /* places */
    spx_indices col;
    const void *value;
} spx_triplets;

/* Sends entries to the owners of their rows. A row has this rank's first, then the others' by rank.
 * Where the rows are replicated, every rank gets all, by rank. Free `own` even on failure. */
sprax_status spx_triplets_deliver(const spx_triplets *entries, const sprax_distribution *rows,
                                  spx_placed_rows *own);

/* The halo part of A^T or A^H, with its ghosts. The local part is left all zeros. */
sprax_status spx_halo_transpose(const sprax_matrix *a, bool conjugate, spx_split_rows *transposed);

/* This rank's rows from the arrays that sprax_matrix_from_local takes. */
sprax_status spx_split_assemble(const sprax_arrays *arrays, const sprax_distribution *rows,
                                const sprax_distribution *cols, spx_split_rows *split);

/* Another reference to `cols` or, for NULL, what stands for it in a matrix of n columns. */
sprax_status spx_columns_choose(const sprax_distribution *rows, const sprax_distribution *cols,
                                int64_t n, sprax_distribution **chosen);

/* Another reference to `d`, which must have n indices on `comm`; or for NULL a replicated one. */
sprax_status spx_distribution_or_replicated(const sprax_comm *comm, const sprax_distribution *d,
                                            int64_t n, sprax_distribution **either);

/* Refuses ranks that differ in a value, which is not negative. */
sprax_status spx_ranks_check_alike(const sprax_comm *comm, int64_t value, const char *what);

#endif
