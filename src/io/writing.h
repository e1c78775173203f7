/* What the writers share. Each is a spx_producer whose data is a spx_writing. */
#ifndef SPX_IO_WRITING_H
#define SPX_IO_WRITING_H

#include "io/reading.h"
#include "io/stream/output.h"

struct spx_fetcher;

/* One of `sparse` and `dense` is set: whichever the writer asked for in write.c. */
typedef struct {
    const sprax_options *options;
    const sprax_csr *sparse;
    const spx_dense *dense;
    /* Ranks hold chunks of the rows in turn, and all run the writer. Only rank 0's sink keeps what
     * it gets. */
    const sprax_comm *comm;
    int64_t rows, entries, chunk; /* the first two of all ranks */
    /* Where this is set, `sparse` has only a type and columns: each round fetches its rows. */
    const struct spx_fetcher *fetcher;
} spx_writing;

/* turns.c */

/* Consecutive rows: `begin` to `end` of those held. */
typedef struct {
    const spx_writing *writing;
    const void *data;
    int64_t begin, end;
    int64_t rows_before, entries_before; /* in the whole matrix */
} spx_piece;

typedef sprax_status (*spx_piece_writer)(const spx_sink *sink, const spx_piece *piece);

/* Sends what `write` makes of all ranks' rows, in their order. */
sprax_status spx_put_rows(const spx_sink *sink, const spx_writing *w, spx_piece_writer write,
                          const void *data);

/* The same for each dense column in turn, which `write` sees as the only one. */
sprax_status spx_put_columns(const spx_sink *sink, const spx_writing *w, spx_piece_writer write,
                             const void *data);

/* Sets w->chunk and w->entries, and opens w->fetcher in `fetcher`. Close it even after a failure.
 */
sprax_status spx_deal_matrix(const sprax_matrix *a, struct spx_fetcher *fetcher, spx_writing *w);

/* The rows at [begin, end) among this rank's chunks. */
sprax_status spx_fetch_chunks(const spx_writing *w, int64_t begin, int64_t end, sprax_csr *rows);

/* Sets w->chunk, and copies the rows that this rank then holds. */
sprax_status spx_deal_vector(const sprax_vector *x, spx_writing *w, sprax_vector **dealt);

/* binary_writer.c: a piece's values, columns, row lengths or row ends, in the spx_encoding that is
 * its data. */
sprax_status spx_put_values(const spx_sink *sink, const spx_piece *piece);
sprax_status spx_put_indices(const spx_sink *sink, const spx_piece *piece);
sprax_status spx_put_lengths(const spx_sink *sink, const spx_piece *piece);
sprax_status spx_put_ends(const spx_sink *sink, const spx_piece *piece);

/* The formats. */

sprax_status spx_write_matrix_market(const spx_sink *sink, const void *writing);
sprax_status spx_write_columns(const spx_sink *sink, const void *writing);
sprax_status spx_write_npy(const spx_sink *sink, const void *writing);
sprax_status spx_write_npz(const spx_sink *sink, const void *writing);
sprax_status spx_write_petsc(const spx_sink *sink, const void *writing);

#endif
