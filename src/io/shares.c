#include "io/shares.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/distribution.h"
#include "comm/spans.h"
#include "format/arrays.h"

#include <complex.h>
#include <string.h>

static void free_entries(spx_entries *entries)
{
    spx_free(entries->row);
    spx_free(entries->col);
    spx_free(entries->value);
    *entries = (spx_entries){0};
}

static sprax_status allocate_indices(spx_entries *entries)
{
    entries->row = spx_alloc(entries->count, sizeof *entries->row);
    entries->col = spx_alloc(entries->count, sizeof *entries->col);
    return entries->row && entries->col ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Entries that stay, as most do in a file that is in order, never leave their arrays. */
typedef struct {
    const sprax_comm *comm;
    const int32_t *row;
    int32_t block, first;  /* this rank's rows are [first, first + block) */
    int64_t count, dealt;  /* of its entries, before and after */
    int64_t *start, *next; /* by rank, among those that leave */
} dealing;

static inline bool stays(const dealing *d, int32_t row)
{
    return row >= d->first && row - d->first < d->block;
}

/* Closes up the items that stay, and returns their count. They may be the rows themselves. */
static int64_t part_items(const dealing *d, size_t size, void *items, void *leaving)
{
    int64_t kept = 0;
    memcpy(d->next, d->start, (size_t)d->comm->size * sizeof *d->next);
    for (int64_t k = 0, end; k < d->count; k = end) {
        end = k;
        while (end < d->count && stays(d, d->row[end])) end++;
        if (kept < k)
            memmove((char *)items + kept * size, (char *)items + k * size,
                    (size_t)(end - k) * size);
        kept += end - k;
        for (; end < d->count && !stays(d, d->row[end]); end++)
            spx_copy_item(size, items, end, leaving, d->next[d->row[end] / d->block]++);
    }
    return kept;
}

/* Returns the items, which may have moved, even after a failure. */
static void *deal_items(dealing *d, size_t size, void *items, sprax_status *status)
{
    if (*status != SPRAX_OK) return items;
    void *leaving = spx_alloc(d->start[d->comm->size], size);
    const int64_t kept = leaving ? part_items(d, size, items, leaving) : 0;
    spx_parcels in = {0};
    *status =
        leaving ? spx_comm_all_to_all(d->comm, size, d->start, leaving, &in) : SPRAX_ERROR_MEMORY;
    spx_free(leaving);
    if (*status != SPRAX_OK) return items;

    char *all = spx_resize(items, kept + in.count, size);
    if (all) {
        const size_t before = (size_t)in.start[d->comm->rank] * size, own = (size_t)kept * size;
        memmove(all + before, all, own);
        memcpy(all, in.items, before);
        memcpy(all + before + own, (char *)in.items + before, (size_t)in.count * size - before);
        d->dealt = kept + in.count;
    } else {
        *status = SPRAX_ERROR_MEMORY;
    }
    spx_parcels_free(&in);
    return all ? all : items;
}

sprax_status spx_entries_deal(const sprax_comm *comm, int64_t rows, spx_entries *e)
{
    if (comm->size == 1) return SPRAX_OK;
    dealing d = {comm,
                 e->row,
                 (int32_t)spx_block_length(rows, comm->size),
                 (int32_t)spx_share_of(comm, rows).first,
                 .count = e->count,
                 .start = spx_alloc_zeroed(comm->size + 1, 2 * sizeof(int64_t))};
    if (!d.start) return SPRAX_ERROR_MEMORY;
    d.next = d.start + comm->size + 1;
    for (int64_t k = 0; k < e->count; k++)
        if (!stays(&d, e->row[k])) d.start[e->row[k] / d.block + 1]++;
    for (int r = 0; r < comm->size; r++) d.start[r + 1] += d.start[r];

    sprax_status status = SPRAX_OK;
    e->value = deal_items(&d, sprax_type_size(e->type), e->value, &status);
    e->col = deal_items(&d, sizeof *e->col, e->col, &status);
    e->row = deal_items(&d, sizeof *e->row, e->row, &status);
    spx_free(d.start);
    SPX_TRY(status);
    e->count = d.dealt;
    for (int64_t k = 0; k < e->count; k++) e->row[k] -= d.first;
    return SPRAX_OK;
}

/* Compressed arrays begin at row or column `first`. */
static sprax_status list_entries(const sprax_arrays *m, int64_t first, spx_entries *e)
{
    *e = (spx_entries){m->type, m->entries, NULL, NULL,
                       spx_duplicate(m->value, m->entries, sprax_type_size(m->type))};
    if (!e->value) return SPRAX_ERROR_MEMORY;
    SPX_TRY(allocate_indices(e));
    const spx_indices given[] = {{m->row, m->row_type}, {m->col, m->col_type}};
    int32_t *const listed[] = {e->row, e->col};
    for (int side = 0; side < 2; side++) {
        const bool compressed = m->layout == (side ? SPRAX_CSC : SPRAX_CSR);
        for (int64_t k = 0, line = 0; k < m->entries; k++) {
            while (compressed && spx_index_at(given[side], line + 1) <= k) line++;
            listed[side][k] = (int32_t)(compressed ? first + line : spx_index_at(given[side], k));
        }
    }
    return SPRAX_OK;
}

/* `m` is a part of a matrix of that size. */
static sprax_status deal_arrays(const spx_source *source, const sprax_arrays *m, int64_t first,
                                const int64_t size[2], sprax_csr *a)
{
    spx_entries e = {0};
    sprax_status status = list_entries(m, first, &e);
    if (status == SPRAX_OK) status = spx_entries_deal(source->comm, size[0], &e);
    const sprax_arrays dealt = {SPRAX_TRIPLETS, m->type, spx_share_of(source->comm, size[0]).count,
                                size[1],        e.count, SPRAX_INT32,
                                SPRAX_INT32,    e.row,   e.col,
                                e.value};
    if (status == SPRAX_OK) status = spx_assemble_held(source, &dealt, a);
    free_entries(&e);
    return status;
}

static spx_share lines_held(const spx_source *source, const sprax_arrays *whole)
{
    return spx_share_of(source->comm, whole->layout == SPRAX_CSC ? whole->cols : whole->rows);
}

sprax_status spx_check_share(const spx_source *source, sprax_arrays *arrays)
{
    const spx_share lines = lines_held(source, arrays);
    if (arrays->layout == SPRAX_CSR) arrays->rows = lines.count;
    if (arrays->layout == SPRAX_CSC) arrays->cols = lines.count;
    int64_t before = 0, all = 0;
    SPX_TRY(spx_count_shares(source->comm, arrays->entries, &before, &all));
    return spx_blame(source, spx_arrays_check_part(arrays, lines.first, before));
}

sprax_status spx_assemble_shares(const spx_source *source, const sprax_arrays *arrays, sprax_csr *a)
{
    const int64_t size[] = {arrays->rows, arrays->cols};
    sprax_arrays held = *arrays;
    SPX_TRY(spx_check_share(source, &held));
    return held.layout == SPRAX_CSR
               ? spx_assemble_held(source, &held, a)
               : deal_arrays(source, &held, lines_held(source, arrays).first, size, a);
}

sprax_status spx_transpose_rows(const spx_source *source, const sprax_csr *a, bool conjugate,
                                sprax_csr *transposed)
{
    if (source->comm->size == 1) return spx_csr_transpose(a, conjugate, transposed);
    const sprax_arrays columns = {SPRAX_CSC,   a->type,     a->cols, a->rows,  spx_csr_entries(a),
                                  SPRAX_INT32, SPRAX_INT64, a->col,  a->start, a->value};
    SPX_TRY(deal_arrays(source, &columns, spx_share_of(source->comm, a->cols).first,
                        (int64_t[]){a->cols, a->cols}, transposed));
    for (int64_t k = 0; conjugate && k < spx_csr_entries(transposed); k++)
        spx_scalar_store(a->type, conjl(spx_scalar_load(a->type, transposed->value, k)),
                         transposed->value, k);
    return SPRAX_OK;
}

static sprax_status deal_values(const spx_source *source, spx_runs held, bool by_rows,
                                spx_entries *e, spx_dense *dense)
{
    const int64_t rows = dense->rows, columns = dense->columns;
    SPX_TRY(allocate_indices(e));
    for (int64_t k = 0; k < e->count; k++) {
        const int64_t at = held.first + k / held.length * held.stride + k % held.length;
        e->row[k] = (int32_t)(by_rows ? at / columns : at % rows);
        e->col[k] = (int32_t)(by_rows ? at % columns : at / rows);
    }
    SPX_TRY(spx_entries_deal(source->comm, rows, e));
    SPX_TRY(spx_dense_zeros(source->name, e->type, spx_share_of(source->comm, rows).count, columns,
                            dense));
    const size_t size = sprax_type_size(e->type);
    for (int64_t k = 0; k < e->count; k++)
        memcpy(spx_element(e->type, dense->value, e->col[k] * dense->rows + e->row[k]),
               spx_element(e->type, e->value, k), size);
    return SPRAX_OK;
}

sprax_status spx_dense_deal(const spx_source *source, spx_runs held, bool by_rows, spx_dense *dense)
{
    if (source->comm->size == 1) return by_rows ? spx_dense_from_rows(dense) : SPRAX_OK;
    spx_entries e = {.type = dense->type, .count = held.count, .value = dense->value};
    dense->value = NULL;
    const sprax_status status = deal_values(source, held, by_rows, &e, dense);
    free_entries(&e);
    return status;
}

static sprax_status deal_first_dense(const spx_source *source, spx_dense *dense)
{
    const int64_t count = dense->rows * dense->columns;
    int64_t about[] = {dense->value != NULL, dense->type, dense->rows, dense->columns};
    SPX_TRY(spx_comm_broadcast(source->comm, 0, sizeof about, about));
    if (!about[0]) return SPRAX_OK;
    *dense = (spx_dense){(sprax_type)about[1], about[2], about[3], dense->value};
    return spx_dense_deal(source, spx_runs_of((spx_share){0, count}), false, dense);
}

sprax_status spx_reading_deal(const spx_source *source, spx_reading *reading)
{
    if (source->comm->size == 1) return SPRAX_OK;
    SPX_TRY(deal_first_dense(source, &reading->dense));
    SPX_TRY(deal_first_dense(source, &reading->rhs));
    sprax_csr whole = reading->sparse;
    int64_t about[] = {whole.start != NULL, whole.type, whole.rows, whole.cols};
    SPX_TRY(spx_comm_broadcast(source->comm, 0, sizeof about, about));
    if (!about[0]) return SPRAX_OK;
    whole.type = (sprax_type)about[1];
    const sprax_arrays held = spx_csr_arrays(&whole);
    reading->sparse = (sprax_csr){0};
    const sprax_status status = deal_arrays(source, &held, 0, about + 2, &reading->sparse);
    spx_csr_free(&whole);
    return status;
}
