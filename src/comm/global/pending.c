#include "comm/global/pending.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/status.h"
#include "comm/marks.h"
#include "comm/spans.h"

enum { LEAST_CAPACITY = 64, MOST_CAPACITY = 1 << 30 };

sprax_status spx_pending_open(spx_pending *pending, spx_update update)
{
    if (pending->update.kind == update.kind) return SPRAX_OK;
    if (pending->update.kind != SPRAX_ACCESS_AT)
        return sprax_fail(SPRAX_ERROR_INPUT, "a loop updates one global array in two ways, such as "
                                             "SPRAX_PUT and SPRAX_ADD: use two loops");
    SPX_TRY(spx_update_check(update));
    pending->update = update;
    return SPRAX_OK;
}

static int32_t *cell_of(const spx_pending *p, int64_t index)
{
    const uint64_t mask = 2 * (uint64_t)p->capacity - 1;
    uint64_t cell = spx_scramble((uint64_t)index) & mask;
    while (p->table[cell] && p->index[p->table[cell] - 1] != index) cell = (cell + 1) & mask;
    return &p->table[cell];
}

static sprax_status grow(spx_pending *p)
{
    if (p->capacity == MOST_CAPACITY)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "a rank updates more than 2^30 elements of an array in one loop");
    const int64_t capacity = p->capacity ? 2 * p->capacity : LEAST_CAPACITY;
    int64_t *index = spx_resize(p->index, capacity, sizeof *index);
    if (index) p->index = index;
    char *values = spx_resize(p->values, capacity, p->update.size);
    if (values) p->values = values;
    int32_t *table = index && values ? spx_alloc_zeroed(2 * capacity, sizeof *table) : NULL;
    if (!table) return SPRAX_ERROR_MEMORY;
    spx_free(p->table);
    p->table = table;
    p->capacity = capacity;
    for (int32_t k = 0; k < p->count; k++) *cell_of(p, index[k]) = k + 1;
    return SPRAX_OK;
}

sprax_status spx_pending_find(spx_pending *p, int64_t index, int32_t *position)
{
    if (p->count == p->capacity) SPX_TRY(grow(p));
    int32_t *cell = cell_of(p, index);
    if (!*cell) {
        spx_update_start(p->update, 1, p->values + (size_t)p->count * p->update.size);
        p->index[p->count++] = index;
        *cell = (int32_t)p->count;
    }
    *position = *cell - 1;
    return SPRAX_OK;
}

sprax_status spx_pending_mark(spx_pending *p, spx_update update, int64_t global, int64_t count,
                              const int64_t *indices, int32_t *positions)
{
    if (!p->marks) {
        SPX_TRY(spx_pending_open(p, update));
        p->capacity = global;
        if (!(p->values = spx_alloc(global, update.size)) || !(p->marks = spx_marks_create(global)))
            return SPRAX_ERROR_MEMORY;
        spx_update_start(update, global, p->values);
    }
    for (int64_t k = 0; k < count; k++) {
        positions[k] = (int32_t)indices[k];
        spx_mark((uint64_t)indices[k], p->marks);
    }
    return SPRAX_OK;
}

static sprax_status list_marked(spx_pending *p)
{
    p->index = spx_alloc(spx_marks_count(p->capacity, p->marks), sizeof *p->index);
    if (!p->index) return SPRAX_ERROR_MEMORY;
    p->count = spx_marks_list(p->capacity, p->marks, 0, p->index);
    for (int64_t k = 0; k < p->count; k++)
        if (p->index[k] > k) spx_copy_item(p->update.size, p->values, p->index[k], p->values, k);
    return SPRAX_OK;
}

sprax_status spx_pending_deliver(spx_pending *p, const sprax_distribution *d, void *elements)
{
    if (p->marks) SPX_TRY(list_marked(p));
    int64_t count = p->count, *places = spx_alloc(count, sizeof *places);
    int32_t *slot = spx_alloc(count, sizeof *slot);
    void *sorted = spx_alloc(count, p->update.size), *arrived = NULL;
    spx_exchange *plan = NULL;
    sprax_status status = places && slot && sorted ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = spx_distribution_places(d, count, p->index, places);
    if (status == SPRAX_OK) status = spx_places_compact(&count, places, slot);
    if (status == SPRAX_OK) status = spx_exchange_create(d, count, places, &plan);
    if (status != SPRAX_OK) goto done;

    spx_items_scatter(p->update.size, count, slot, p->values, sorted);
    arrived = spx_alloc(plan->sends, p->update.size);
    status =
        arrived ? spx_exchange_return(plan, p->update.size, sorted, arrived) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) spx_update_apply(p->update, plan->sends, arrived, plan->sent, elements);
done:
    spx_exchange_destroy(&plan);
    spx_free(places);
    spx_free(slot);
    spx_free(sorted);
    spx_free(arrived);
    return status;
}

void spx_pending_clear(spx_pending *pending)
{
    spx_free(pending->index);
    spx_free(pending->values);
    spx_free(pending->table);
    spx_free(pending->marks);
    *pending = (spx_pending){0};
}
