#include "io/shares.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/distribution.h"
#include "format/arrays.h"

#include <complex.h>
#include <string.h>

void spx_entries_free(spx_entries *entries)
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

/* The items that arrive take the place of those sent, which are freed. */
static void *route(const sprax_comm *comm, size_t size, int64_t count, const int *to, void *items,
                   int64_t *arrived, sprax_status *status)
{
    spx_parcels received = {0};
    if (*status == SPRAX_OK) *status = spx_comm_route(comm, size, count, to, items, &received);
    spx_free(items);
    spx_free(received.start);
    *arrived = received.count;
    return received.items;
}

sprax_status spx_entries_deal(const sprax_comm *comm, int64_t rows, spx_entries *e)
{
    if (comm->size == 1) return SPRAX_OK;
    const int32_t block = (int32_t)spx_block_length(rows, comm->size);
    const int64_t count = e->count;
    int *to = spx_alloc(count, sizeof *to);
    if (!to) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count; k++) {
        to[k] = e->row[k] / block;
        e->row[k] %= block;
    }
    sprax_status status = SPRAX_OK;
    e->row = route(comm, sizeof *e->row, count, to, e->row, &e->count, &status);
    e->col = route(comm, sizeof *e->col, count, to, e->col, &e->count, &status);
    e->value = route(comm, sprax_type_size(e->type), count, to, e->value, &e->count, &status);
    spx_free(to);
    return status;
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
    spx_entries_free(&e);
    return status;
}

sprax_status spx_assemble_shares(const spx_source *source, const sprax_arrays *arrays,
                                 spx_reading *reading)
{
    const int64_t size[] = {arrays->rows, arrays->cols};
    const spx_share lines = spx_share_of(source->comm, size[arrays->layout == SPRAX_CSC]);
    sprax_arrays held = *arrays;
    if (held.layout == SPRAX_CSR) held.rows = lines.count;
    if (held.layout == SPRAX_CSC) held.cols = lines.count;
    int64_t before = 0, all = 0;
    SPX_TRY(spx_count_shares(source->comm, held.entries, &before, &all));
    SPX_TRY(spx_blame(source, spx_arrays_check_part(&held, lines.first, before)));
    return held.layout == SPRAX_CSR
               ? spx_assemble_held(source, &held, &reading->sparse)
               : deal_arrays(source, &held, lines.first, size, &reading->sparse);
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
    spx_entries_free(&e);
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
