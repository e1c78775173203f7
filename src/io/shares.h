/* Reading on several ranks. Every rank runs the same reader on the same bytes, and keeps its share
 * of each long list; the entries are then dealt out, so that what was read is a block of rows. On
 * one process the share is everything, and nothing is dealt. All of this is collective. */
#ifndef SPX_IO_SHARES_H
#define SPX_IO_SHARES_H

#include "io/reading.h"

/* Entries with indices of the whole matrix. */
typedef struct {
    sprax_type type;
    int64_t count;
    int32_t *row, *col;
    void *value;
} spx_entries;

/* Sends each entry to the rank whose block of `rows` it is in, and counts its row from there. They
 * arrive in order of rank, and then as they were held. */
sprax_status spx_entries_deal(const sprax_comm *comm, int64_t rows, spx_entries *entries);

/* Checks arrays as spx_reading_assemble takes them, and cuts their shape to this rank's block. */
sprax_status spx_check_share(const spx_source *source, sprax_arrays *arrays);

/* spx_reading_assemble for several ranks. */
sprax_status spx_assemble_shares(const spx_source *source, const sprax_arrays *arrays,
                                 sprax_csr *a);

/* This rank's rows of the transpose of a square matrix, whose rows are in blocks too. */
sprax_status spx_transpose_rows(const spx_source *source, const sprax_csr *a, bool conjugate,
                                sprax_csr *transposed);

/* Which of a file's values a rank holds: runs of `length`, that begin `stride` apart. */
typedef struct {
    int64_t first, count, length, stride;
} spx_runs;

static inline spx_runs spx_runs_of(spx_share share)
{
    return (spx_runs){share.first, share.count, 1, 1};
}

/* `dense` has the shape of the whole and the values in `held`, of a file that lists them by rows or
 * by columns. It becomes this rank's rows. */
sprax_status spx_dense_deal(const spx_source *source, spx_runs held, bool by_rows,
                            spx_dense *dense);

/* Deals out what rank 0 has read by itself. */
sprax_status spx_reading_deal(const spx_source *source, spx_reading *reading);

#endif
