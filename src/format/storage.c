/* The driver that every format shares: threads, chunks, sinks and several vectors. */
#include "format/storage.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "format/driver.h"
#include "format/plain.h"
#include "format/reorder.h"
#include "format/schedule.h"
#include "kernel/csr_kernels.h"

/* A chunk of A x, with the few vectors that a sink reads beside it, stays in the first-level cache.
 * A chunk of the matrix stays in the second while each of several vectors passes over it. */
enum { CHUNK_RESULT_BYTES = 8 << 10, CHUNK_MATRIX_BYTES = 128 << 10 };

/* Interleaving is repaid from this many vectors, and this many entries for each row and column:
 * twice as many where it permutes too. */
enum { LEAST_BUNDLE = 3, LEAST_BUNDLED_ENTRIES = 4 };

typedef struct {
    const spx_storage *storage;
    int64_t columns;
    const void *x;
    void *y;
    spx_row_sink sink;
    void *data;
    const spx_late_rows *late;
} product;

static sprax_status storage_start(const sprax_csr *a, const sprax_format *format, const char *name,
                                  int parts, spx_storage **storage)
{
    spx_storage *s = spx_alloc(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    *s = (spx_storage){.format = format, .type = a->type, .rows = a->rows, .cols = a->cols};
    const int64_t least = (a->rows + a->cols) * LEAST_BUNDLED_ENTRIES;
    s->bundles_pay = spx_csr_entries(a) >= (format == &spx_format_reordered ? 2 * least : least);
    spx_format(s->name, sizeof s->name, "%s", name);
    s->schedule = spx_schedule_start(a, parts, s->boundary);
    *storage = s;
    return SPRAX_OK;
}

static void settle_schedule(spx_storage *s)
{
    const int64_t granule = s->schedule.granule;
    for (int p = 1; p < s->schedule.parts; p++) s->boundary[p] -= s->boundary[p] % granule;
    s->boundary[s->schedule.parts] = s->rows;

    const int64_t row_bytes = s->schedule.bytes / spx_max(s->rows, 1) + 1;
    const int64_t wanted = spx_min(CHUNK_RESULT_BYTES / (int64_t)sprax_type_size(s->type),
                                   spx_max(CHUNK_MATRIX_BYTES / row_bytes / 64, 1) * 64);
    s->chunk = spx_max(wanted / granule, 1) * granule;
}

static sprax_status storage_finish(sprax_status status, spx_storage **storage)
{
    if (status == SPRAX_OK)
        settle_schedule(*storage);
    else
        spx_storage_destroy(storage);
    return status;
}

sprax_status spx_storage_create(const sprax_csr *a, const char *format, spx_storage **storage)
{
    return spx_storage_create_in_parts(a, format, spx_product_parts(a), storage);
}

sprax_status spx_storage_create_in_parts(const sprax_csr *a, const char *format, int parts,
                                         spx_storage **storage)
{
    const sprax_format *table;
    bool reorder;
    *storage = NULL;
    SPX_TRY(spx_format_find(format, &table, &reorder));
    SPX_TRY(storage_start(a, reorder ? &spx_format_reordered : table, format, parts, storage));
    spx_storage *s = *storage;
    return storage_finish(reorder ? spx_reordered_create(a, table, &s->schedule, &s->self)
                                  : table->create(a, &s->schedule, &s->self),
                          storage);
}

sprax_status spx_storage_transposed(const sprax_csr *a, bool conjugate, spx_storage **storage)
{
    const sprax_format *table = conjugate ? &spx_format_adjoint : &spx_format_transposed;
    *storage = NULL;
    SPX_TRY(storage_start(a, table, table->name, spx_product_parts(a), storage));
    spx_storage *s = *storage;
    s->rows = a->cols;
    s->cols = a->rows;
    return storage_finish(table->create(a, &s->schedule, &s->self), storage);
}

void spx_storage_destroy(spx_storage **storage)
{
    spx_storage *s = *storage;
    if (!s) return;
    if (s->self) s->format->destroy(s->self);
    spx_free(s->work);
    spx_free(s->held);
    spx_free(s->bundles);
    spx_free(s);
    *storage = NULL;
}

const char *spx_storage_format(const spx_storage *storage)
{
    return storage->name;
}

bool spx_storage_borrows(const spx_storage *storage)
{
    return storage->format->borrows;
}

int64_t spx_storage_bytes(const spx_storage *storage)
{
    return storage->schedule.bytes;
}

static void multiply_shares(void *data, spx_part part)
{
    const product *job = data;
    const spx_storage *s = job->storage;
    const bool in_chunks = job->columns > 1 && !s->schedule.carries;
    const int64_t step = in_chunks ? s->chunk : s->rows;
    for (spx_chunk c = spx_before_chunks(s, part); spx_next_chunk(s, part, step, &c);)
        for (int64_t j = 0; j < job->columns; j++)
            s->format->rows(s->self, c.begin, c.end, spx_element(s->type, job->x, j * s->cols),
                            spx_element(s->type, job->y, j * s->rows + c.begin));
}

static void multiply_apart(const spx_storage *s, int columns, const void *x, void *y)
{
    if (s->format->rows)
        spx_run_shares(s, multiply_shares, &(product){s, columns, x, .y = y});
    else
        for (int c = 0; c < columns; c++)
            s->format->multiply(s->self, spx_element(s->type, x, c * s->cols),
                                spx_element(s->type, y, c * s->rows));
}

sprax_status spx_storage_multiply(spx_storage *storage, int64_t columns, const void *x, void *y)
{
    for (int64_t c = 0; c < columns; c += SPRAX_BUNDLE) {
        const int count = (int)spx_min(columns - c, SPRAX_BUNDLE);
        const void *from = spx_element(storage->type, x, c * storage->cols);
        void *to = spx_element(storage->type, y, c * storage->rows);
        bool done = false;
        if (c > 0) SPX_TRY(spx_poll_interrupt());
        if (count >= LEAST_BUNDLE && storage->bundles_pay)
            SPX_TRY(spx_multiply_bundle(storage, count, from, to, &done));
        if (!done) multiply_apart(storage, count, from, to);
    }
    return SPRAX_OK;
}

static bool is_late(const spx_late_rows *late, int64_t begin, int64_t end)
{
    const int64_t k = spx_first_column_from(late->row, 0, late->count, begin);
    return k < late->count && late->row[k] < end;
}

/* Where row i waits for the second go. */
static void *held_row(const product *job, int64_t i)
{
    const spx_storage *s = job->storage;
    return spx_element(s->type, job->y ? job->y : s->format->rows ? s->held : s->work, i);
}

static void stream_shares(void *data, spx_part part)
{
    const product *job = data;
    const spx_storage *s = job->storage;
    void *work = job->y ? NULL : spx_element(s->type, s->work, part.index * spx_chunk_stride(s));
    for (spx_chunk c = spx_before_chunks(s, part); spx_next_chunk(s, part, s->chunk, &c);) {
        const bool held = is_late(job->late, c.begin, c.end);
        void *ax = held || job->y ? held_row(job, c.begin) : work;
        s->format->rows(s->self, c.begin, c.end, job->x, ax);
        if (!held) job->sink(job->data, part.index, c.begin, c.end, ax);
    }
}

static void drain_held(void *data, spx_part part)
{
    const product *job = data;
    const spx_storage *s = job->storage;
    for (spx_chunk c = spx_before_chunks(s, part); spx_next_chunk(s, part, s->chunk, &c);)
        if (is_late(job->late, c.begin, c.end))
            job->sink(job->data, part.index, c.begin, c.end, held_row(job, c.begin));
}

static void drain_work(void *data, spx_part part)
{
    const product *job = data;
    const spx_storage *s = job->storage;
    const int64_t chunk = CHUNK_RESULT_BYTES / (int64_t)sprax_type_size(s->type);
    for (int64_t i = part.begin; i < part.end; i += chunk)
        job->sink(job->data, part.index, i, spx_min(i + chunk, part.end), held_row(job, i));
}

sprax_status spx_storage_reserve(spx_storage *storage)
{
    spx_storage *s = storage;
    const int64_t room = s->format->rows ? s->schedule.parts * spx_chunk_stride(s) : s->rows;
    if (!s->work) s->work = spx_alloc(room, sprax_type_size(s->type));
    return s->work ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

sprax_status spx_storage_reserve_held(spx_storage *storage)
{
    spx_storage *s = storage;
    if (!s->held) s->held = spx_alloc(s->format->rows ? s->rows : 0, sprax_type_size(s->type));
    return s->held ? spx_storage_reserve(s) : SPRAX_ERROR_MEMORY;
}

void spx_storage_stream_first(const spx_storage *storage, const void *x, void *y,
                              const spx_late_rows *late, spx_row_sink sink, void *data)
{
    product job = {storage, 1, x, y, sink, data, late};
    if (storage->format->rows)
        spx_run_shares(storage, stream_shares, &job);
    else
        storage->format->multiply(storage->self, x, held_row(&job, 0));
}

void spx_storage_stream_rest(const spx_storage *storage, void *y, const spx_late_rows *late,
                             spx_row_sink sink, void *data)
{
    product job = {storage, 1, NULL, y, sink, data, late};
    if (!storage->format->rows)
        spx_parallel_for(spx_parts_for(storage->rows), storage->rows, drain_work, &job);
    else if (late->count > 0)
        spx_run_shares(storage, drain_held, &job);
}

sprax_status spx_storage_stream(spx_storage *storage, const void *x, void *y, spx_row_sink sink,
                                void *data)
{
    static const spx_late_rows none = {0};
    if (!y) SPX_TRY(spx_storage_reserve(storage));
    spx_storage_stream_first(storage, x, y, &none, sink, data);
    spx_storage_stream_rest(storage, y, &none, sink, data);
    return SPRAX_OK;
}
