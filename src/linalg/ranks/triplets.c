/* Entries that go to the owners of their rows: for assembly, and for transposing. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/spans.h"
#include "linalg/ranks/rows.h"

/* An entry travels as its row, its column and its value. */
typedef struct {
    int64_t row, col;
} position;

static position position_at(const void *items, size_t item_size, int64_t k)
{
    position at;
    memcpy(&at, (const char *)items + (size_t)k * item_size, sizeof at);
    return at;
}

/* Entries in the places [first, first + stay) are not sent. */
static sprax_status send(const spx_triplets *t, const sprax_distribution *rows, int64_t stay,
                         spx_parcels *received)
{
    const size_t size = sprax_type_size(t->type), item_size = sizeof(position) + size;
    const int64_t first = spx_first_place(rows);
    const bool to_all = rows->kind == SPX_REPLICATED;
    int64_t count = 0;
    for (int64_t k = 0; k < t->count; k++) count += (uint64_t)(t->row[k] - first) >= (uint64_t)stay;
    char *items = spx_alloc(count, item_size);
    int *to = spx_alloc(count, sizeof *to);
    sprax_status status = SPRAX_ERROR_MEMORY;
    for (int64_t k = 0, n = 0; items && to && n < count; k++) {
        if ((uint64_t)(t->row[k] - first) < (uint64_t)stay) continue;
        char *item = items + (size_t)n * item_size;
        memcpy(item, &(position){t->row[k], spx_index_at(t->col, k)}, sizeof(position));
        spx_copy_item(size, t->value, k, item + sizeof(position), 0);
        to[n++] = to_all ? 0 : spx_place_owner(rows, t->row[k]);
    }
    if (items && to)
        status =
            to_all ? spx_comm_gather(rows->comm, SPX_EVERY_RANK, item_size, count, items, received)
                   : spx_comm_route(rows->comm, item_size, count, to, items, received);
    spx_free(items);
    spx_free(to);
    return status;
}

static sprax_status sort_by_row(const spx_triplets *t, int64_t first, int64_t stay,
                                const spx_parcels *received, spx_placed_rows *own)
{
    const size_t size = sprax_type_size(t->type), item_size = sizeof(position) + size;
    int64_t *start = own->start = spx_alloc_zeroed(own->rows + 2, sizeof *start);
    if (!start) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < t->count; k++)
        if ((uint64_t)(t->row[k] - first) < (uint64_t)stay) start[t->row[k] - first + 2]++;
    for (int64_t k = 0; k < received->count; k++)
        start[position_at(received->items, item_size, k).row - first + 2]++;
    for (int64_t i = 0; i < own->rows; i++) start[i + 2] += start[i + 1];
    own->place = spx_alloc(start[own->rows + 1], sizeof *own->place);
    own->value = spx_alloc(start[own->rows + 1], size);
    if (!own->place || !own->value) return SPRAX_ERROR_MEMORY;

    for (int64_t k = 0; k < t->count; k++) {
        if ((uint64_t)(t->row[k] - first) >= (uint64_t)stay) continue;
        const int64_t at = start[t->row[k] - first + 1]++;
        own->place[at] = spx_index_at(t->col, k);
        spx_copy_item(size, t->value, k, own->value, at);
    }
    for (int64_t k = 0; k < received->count; k++) {
        const position entry = position_at(received->items, item_size, k);
        const int64_t at = start[entry.row - first + 1]++;
        own->place[at] = entry.col;
        spx_copy_item(size, (const char *)received->items + (size_t)k * item_size + sizeof entry, 0,
                      own->value, at);
    }
    return SPRAX_OK;
}

sprax_status spx_triplets_deliver(const spx_triplets *entries, const sprax_distribution *rows,
                                  spx_placed_rows *own)
{
    const int64_t stay = rows->kind == SPX_REPLICATED && rows->comm->size > 1 ? 0 : rows->local;
    spx_parcels received = {0};
    *own = (spx_placed_rows){.type = entries->type, .rows = rows->local};
    sprax_status status = send(entries, rows, stay, &received);
    if (status == SPRAX_OK)
        status = sort_by_row(entries, spx_first_place(rows), stay, &received, own);
    spx_parcels_free(&received);
    return status;
}

/* `by_ghost` is the halo transposed, so that each of its rows has one owner. */
static sprax_status return_columns(const sprax_matrix *a, const sprax_csr *by_ghost,
                                   spx_placed_rows *own)
{
    const int64_t count = spx_csr_entries(by_ghost), first = spx_first_place(a->rows.map);
    int64_t *row = spx_alloc(count, 2 * sizeof *row);
    if (!row) return SPRAX_ERROR_MEMORY;
    int64_t *col = row + count;
    for (int64_t g = 0; g < by_ghost->rows; g++)
        for (int64_t k = by_ghost->start[g]; k < by_ghost->start[g + 1]; k++) {
            row[k] = a->shared->ghost[g];
            col[k] = first + by_ghost->col[k];
        }
    const sprax_status status = spx_triplets_deliver(
        &(spx_triplets){by_ghost->type, count, row, {col, SPRAX_INT64}, by_ghost->value},
        a->cols.map, own);
    spx_free(row);
    return status;
}

sprax_status spx_halo_transpose(const sprax_matrix *a, bool conjugate, spx_split_rows *transposed)
{
    sprax_csr by_ghost = {0};
    spx_placed_rows own = {0};
    *transposed = (spx_split_rows){0};
    sprax_status status = spx_csr_transpose(&a->shared->halo, conjugate, &by_ghost);
    if (status == SPRAX_OK) status = return_columns(a, &by_ghost, &own);
    spx_csr_free(&by_ghost);
    if (status == SPRAX_OK) status = spx_placed_rows_split(&own, a->rows.map, transposed);
    spx_placed_rows_free(&own);
    spx_csr_free(&transposed->local);
    return status;
}
