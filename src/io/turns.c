/* Writing on several ranks. The rows are dealt out in chunks. In each round every rank makes the
 * bytes of its next chunk, and rank 0 collects and writes them. So the printing is shared, no rank
 * holds more than a round beside the matrix, and only rank 0 needs to see the file. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/distribution.h"
#include "format/arrays.h"
#include "io/writing.h"
#include "linalg/ranks/shared.h"

enum { ENTRIES_A_ROUND = 1 << 19 };

sprax_status spx_fetch_chunks(const spx_writing *w, int64_t begin, int64_t end, sprax_csr *rows)
{
    const sprax_comm *comm = w->comm;
    int64_t *index = spx_alloc(end - begin, sizeof *index), count = 0;
    for (int64_t at = begin; index && at < end; at += w->chunk) {
        const int64_t first = at * comm->size + comm->rank * w->chunk;
        for (int64_t i = first; i < spx_min(first + w->chunk, w->rows); i++) index[count++] = i;
    }
    return spx_fetcher_get(w->fetcher, count, index, rows);
}

/* `piece` lacks only its entries_before. *entries counts those of the rounds so far. */
static sprax_status put_round(const spx_sink *sink, spx_piece_writer write, spx_piece piece,
                              int64_t *entries, spx_buffer *made)
{
    const sprax_comm *comm = piece.writing->comm;
    const sprax_csr *a = piece.writing->sparse;
    int64_t before = 0, all = 0;
    if (a)
        SPX_TRY(spx_count_shares(comm, a->start[piece.end] - a->start[piece.begin], &before, &all));
    piece.entries_before = *entries + before;
    *entries += all;
    made->count = 0;
    SPX_TRY(spx_poll_interrupt());
    if (piece.begin < piece.end)
        SPX_TRY(write(&(spx_sink){sink->name, spx_buffer_push, made}, &piece));
    spx_parcels collected;
    SPX_TRY(spx_comm_gather(comm, 0, 1, comm->rank > 0 ? made->count : 0, made->bytes, &collected));
    sprax_status status =
        comm->rank > 0 ? SPRAX_OK : spx_put(sink, made->bytes, (size_t)made->count);
    if (status == SPRAX_OK) status = spx_put(sink, collected.items, (size_t)collected.count);
    spx_parcels_free(&collected);
    return status;
}

sprax_status spx_put_rows(const spx_sink *sink, const spx_writing *w, spx_piece_writer write,
                          const void *data)
{
    const sprax_comm *comm = w->comm;
    if (comm->size == 1 && !w->fetcher) return write(sink, &(spx_piece){w, data, 0, w->rows, 0, 0});
    const int64_t held = w->sparse ? w->sparse->rows : w->dense->rows;
    sprax_csr fetched = {0};
    spx_writing round = *w;
    spx_buffer made = {spx_alloc(0, 1), 0, 0};
    sprax_status status = made.bytes ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    if (w->fetcher) round.sparse = &fetched;
    for (int64_t at = 0, entries = 0; status == SPRAX_OK && at * comm->size < w->rows;
         at += w->chunk) {
        if (w->fetcher) status = spx_fetch_chunks(w, at, at + w->chunk, &fetched);
        const int64_t begin = w->fetcher ? 0 : spx_min(at, held);
        const int64_t end = w->fetcher ? fetched.rows : spx_min(at + w->chunk, held);
        const spx_piece piece = {&round, data, begin, end, at * comm->size + comm->rank * w->chunk,
                                 0};
        if (status == SPRAX_OK) status = put_round(sink, write, piece, &entries, &made);
        spx_csr_free(&fetched);
    }
    spx_free(made.bytes);
    return status;
}

sprax_status spx_put_columns(const spx_sink *sink, const spx_writing *w, spx_piece_writer write,
                             const void *data)
{
    spx_dense column = *w->dense;
    spx_writing part = *w;
    part.dense = &column;
    column.columns = 1;
    if (w->comm->size == 1) { /* one long column */
        part.rows = column.rows *= w->dense->columns;
        return spx_put_rows(sink, &part, write, data);
    }
    for (int64_t j = 0; j < w->dense->columns && w->rows > 0; j++) {
        if (column.rows > 0)
            column.value = spx_element(column.type, w->dense->value, j * column.rows);
        SPX_TRY(spx_put_rows(sink, &part, write, data));
    }
    return SPRAX_OK;
}

static int64_t chunk_rows(const spx_writing *w, int64_t entries)
{
    const int ranks = w->comm->size;
    const double share = (double)ENTRIES_A_ROUND / ranks / (double)spx_max(entries, w->rows + 1);
    return spx_min((int64_t)(share * (double)w->rows) + 1, spx_block_length(w->rows, ranks));
}

sprax_status spx_deal_matrix(const sprax_matrix *a, spx_fetcher *fetcher, spx_writing *w)
{
    SPX_TRY(spx_matrix_need_entries(a, "writing a file"));
    SPX_TRY(spx_shape_check(a->rows.global, a->cols.global));
    w->entries = a->entry_count;
    w->chunk = chunk_rows(w, w->entries);
    w->fetcher = fetcher;
    return spx_fetcher_open(a, fetcher);
}

sprax_status spx_deal_vector(const sprax_vector *x, spx_writing *w, sprax_vector **dealt)
{
    sprax_distribution *chunks = NULL;
    w->chunk = chunk_rows(w, w->rows);
    sprax_status status = sprax_distribution_cyclic(w->comm, w->rows, w->chunk, &chunks);
    if (status == SPRAX_OK) status = sprax_vector_redistribute(x, chunks, dealt);
    sprax_distribution_destroy(&chunks);
    return status;
}
