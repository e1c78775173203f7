/* Writing on several ranks. The rows are dealt out in chunks. In each round every rank makes the
 * bytes of its next chunk, and rank 0 collects and writes them. So the printing is shared, no rank
 * holds more than a round, and only rank 0 needs to see the file. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/distribution.h"
#include "format/arrays.h"
#include "io/writing.h"
#include "linalg/matrix.h"

#include <string.h>

enum { ENTRIES_A_ROUND = 1 << 19 };

typedef struct {
    char *bytes;
    int64_t count, room;
} buffer;

static sprax_status append(void *target, const void *bytes, size_t count)
{
    buffer *b = target;
    const int64_t needed = b->count + (int64_t)count;
    if (needed > b->room) {
        char *moved = spx_resize(b->bytes, 2 * needed, 1);
        if (!moved) return SPRAX_ERROR_MEMORY;
        *b = (buffer){moved, b->count, 2 * needed};
    }
    memcpy(b->bytes + b->count, bytes, count);
    b->count = needed;
    return SPRAX_OK;
}

static sprax_status put_rounds(const spx_sink *sink, const spx_writing *w, spx_piece_writer write,
                               const void *data, buffer *made)
{
    const sprax_comm *comm = w->comm;
    const int64_t held = w->sparse ? w->sparse->rows : w->dense->rows;
    for (int64_t round = 0, entries = 0; round * comm->size * w->chunk < w->rows; round++) {
        const int64_t begin = spx_min(round * w->chunk, held),
                      end = spx_min(begin + w->chunk, held);
        int64_t before = 0, all = 0;
        if (w->sparse)
            SPX_TRY(spx_count_shares(comm, w->sparse->start[end] - w->sparse->start[begin], &before,
                                     &all));
        const spx_piece piece = {
            w, data, begin, end, (round * comm->size + comm->rank) * w->chunk, entries + before};
        entries += all;
        made->count = 0;
        SPX_TRY(spx_poll_interrupt());
        if (begin < end) SPX_TRY(write(&(spx_sink){sink->name, append, made}, &piece));
        spx_parcels collected;
        SPX_TRY(spx_comm_gather(comm, 0, 1, made->count, made->bytes, &collected));
        const sprax_status status = spx_put(sink, collected.items, (size_t)collected.count);
        spx_parcels_free(&collected);
        SPX_TRY(status);
    }
    return SPRAX_OK;
}

sprax_status spx_put_rows(const spx_sink *sink, const spx_writing *w, spx_piece_writer write,
                          const void *data)
{
    if (w->comm->size == 1) return write(sink, &(spx_piece){w, data, 0, w->rows, 0, 0});
    buffer made = {0};
    const sprax_status status = put_rounds(sink, w, write, data, &made);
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

static sprax_status choose_chunks(const sprax_comm *comm, int64_t rows, int64_t entries,
                                  spx_writing *w, sprax_distribution **chunks)
{
    const double share = (double)ENTRIES_A_ROUND / comm->size / (double)spx_max(entries, rows + 1);
    w->chunk = spx_min((int64_t)(share * (double)rows) + 1, spx_block_length(rows, comm->size));
    return sprax_distribution_cyclic(comm, rows, w->chunk, chunks);
}

static sprax_status copy_rows(const sprax_matrix *a, sprax_csr *rows)
{
    const int64_t entries = sprax_matrix_local_entries(a);
    SPX_TRY(spx_csr_allocate(a->type, a->rows.local, a->cols.global, entries, rows));
    int64_t *col = spx_alloc(entries, sizeof *col);
    if (!col) return SPRAX_ERROR_MEMORY;
    const sprax_status status = sprax_matrix_local_rows(a, rows->start, col, rows->value);
    for (int64_t k = 0; k < entries && status == SPRAX_OK; k++) rows->col[k] = (int32_t)col[k];
    spx_free(col);
    return status;
}

sprax_status spx_deal_matrix(const sprax_matrix *a, spx_writing *w, sprax_csr *rows)
{
    sprax_distribution *chunks = NULL, *blocks = NULL;
    sprax_matrix *dealt = NULL;
    SPX_TRY(spx_matrix_need_entries(a, "writing a file"));
    SPX_TRY(spx_shape_check(a->rows.global, a->cols.global));
    sprax_status status = choose_chunks(w->comm, a->rows.global, a->entry_count, w, &chunks);
    if (status == SPRAX_OK) status = sprax_distribution_block(w->comm, a->cols.global, &blocks);
    if (status == SPRAX_OK) status = sprax_matrix_redistribute(a, chunks, blocks, &dealt);
    if (status == SPRAX_OK) status = copy_rows(dealt, rows);
    sprax_matrix_destroy(&dealt);
    sprax_distribution_destroy(&chunks);
    sprax_distribution_destroy(&blocks);
    return status;
}

sprax_status spx_deal_vector(const sprax_vector *x, spx_writing *w, sprax_vector **dealt)
{
    sprax_distribution *chunks = NULL;
    sprax_status status = choose_chunks(w->comm, x->rows.global, x->rows.global, w, &chunks);
    if (status == SPRAX_OK) status = sprax_vector_redistribute(x, chunks, dealt);
    sprax_distribution_destroy(&chunks);
    return status;
}
