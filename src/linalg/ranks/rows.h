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
    bool canonical; /* known to ascend in each row */
} spx_row_view;

/* The local part gets the places [first, first + count). `split` is all zeros on failure. */
sprax_status spx_rows_split(const spx_row_view *rows, int64_t first, int64_t count,
                            spx_split_rows *split);

/* Its steps: room for the rows' lengths in each part, at start[i + 1]; from those, offsets and room
 * for the entries, with the place of each halo entry in `ghost`; and from those, the halo's
 * columns.
 */
sprax_status spx_split_start(sprax_type type, int64_t rows, int64_t cols, spx_split_rows *split);
sprax_status spx_split_make_room(spx_split_rows *split);
sprax_status spx_split_number_ghosts(spx_split_rows *split);

static inline int64_t spx_split_row_length(const spx_split_rows *split, int64_t i)
{
    const int64_t *local = split->local.start, *halo = split->halo.start;
    return local[i + 1] - local[i] + (halo ? halo[i + 1] - halo[i] : 0);
}

/* A row's entries in the halo. Those before `middle` have places below `first`, the local part's.
 */
typedef struct {
    int64_t begin, middle, end;
} spx_halo_row;

static inline spx_halo_row spx_halo_row_of(const spx_split_rows *split, int64_t first, int64_t i)
{
    const sprax_csr *halo = &split->halo;
    if (!halo->start) return (spx_halo_row){0};
    spx_halo_row row = {halo->start[i], halo->start[i], halo->start[i + 1]};
    while (row.middle < row.end && split->ghost[halo->col[row.middle]] < first) row.middle++;
    return row;
}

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

/* Sends the lengths of the plan's rows, at start[k + 1], and then zeroes those of this rank's own
 * in `leaving`; and, once they are offsets, one array of the rows' entries. */
sprax_status spx_lengths_deliver(const spx_exchange *plan, int64_t *leaving, int64_t *arriving);
sprax_status spx_entries_deliver(const spx_exchange *plan, size_t size,
                                 const int64_t *leaving_start, const void *leaving,
                                 const int64_t *arriving_start, void *arriving);

/* The rows that are the plan's ghosts, split on `cols`, where `names` lists each column's place.
 * Row i is ghost order[i], or ghost i for NULL. */
sprax_status spx_rows_send(const spx_exchange *plan, const spx_split_rows *split,
                           const spx_column_names *names, const sprax_distribution *cols,
                           const int32_t *order, spx_split_rows *arrived);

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
sprax_status spx_split_assemble(const sprax_arrays *m, const sprax_distribution *rows,
                                const sprax_distribution *cols, spx_split_rows *split);

/* Another reference to `cols` or, for NULL, what stands for it in a matrix of n columns. */
sprax_status spx_columns_choose(const sprax_distribution *rows, const sprax_distribution *cols,
                                int64_t n, sprax_distribution **chosen);

/* Another reference to `d`, which must have n indices on `comm`; or for NULL a replicated one. */
sprax_status spx_distribution_or_replicated(const sprax_comm *comm, const sprax_distribution *d,
                                            int64_t n, sprax_distribution **either);

#endif
