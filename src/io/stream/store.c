#include "io/stream/store.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/exchange.h"

#include <string.h>

enum { PAGE = 1 << 14 };

static sprax_status make_room(const spx_source *source, int64_t pages, spx_store *store)
{
    SPX_TRY(spx_check_memory(source->name, (double)pages * PAGE));
    char *moved = spx_resize(store->pages, pages, PAGE);
    if (!moved) return SPRAX_ERROR_MEMORY;
    store->pages = moved;
    return SPRAX_OK;
}

static sprax_status keep_pages(spx_source *source, int64_t most, spx_store *store)
{
    const sprax_comm *comm = source->comm;
    int64_t page = 0;
    for (int64_t room = 0; store->bytes < most; page++) {
        SPX_TRY(spx_source_fill(source, PAGE));
        const int64_t bytes =
            spx_min(spx_min(PAGE, most - store->bytes), spx_source_at_hand(source));
        if (bytes == 0) break;
        if (page % comm->size == comm->rank) {
            const int64_t slot = page / comm->size;
            const int64_t expected = most < INT64_MAX ? most / PAGE / comm->size : 2 * room;
            if (slot == room) SPX_TRY(make_room(source, room = expected + 1, store));
            memcpy(store->pages + slot * PAGE, source->at, (size_t)bytes);
            memset(store->pages + slot * PAGE + bytes, 0, (size_t)(PAGE - bytes));
        }
        source->at += bytes;
        store->bytes += bytes;
    }
    return sprax_distribution_cyclic(comm, page, 1, &store->owners);
}

sprax_status spx_store_fill(spx_source *source, int64_t most, spx_store *store)
{
    *store = (spx_store){0};
    if (source->comm->size > 1 && !source->can_seek) return keep_pages(source, most, store);
    if (!source->can_seek) SPX_TRY(spx_source_fill_all(source));
    store->bytes = spx_min(most, spx_source_left(source));
    if (source->can_seek) {
        const int64_t begin = spx_source_offset(source);
        store->file = spx_source_slice(source, begin, begin + store->bytes);
        spx_source_narrow(source, begin + store->bytes, source->limit);
    } else {
        store->window = source->at;
        source->at += store->bytes;
    }
    return SPRAX_OK;
}

void spx_store_free(spx_store *store)
{
    sprax_distribution_destroy(&store->owners);
    spx_free(store->pages);
    spx_free(store->viewed);
    *store = (spx_store){0};
}

/* Page first + k arrives as fetched[slot[k]]. */
static sprax_status fetch_pages(const spx_store *store, int64_t first, int64_t count, int32_t *slot,
                                char *fetched)
{
    int64_t *places = spx_alloc(count, sizeof *places);
    if (!places) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count; k++) places[k] = first + k;
    spx_exchange *plan = NULL;
    sprax_status status = spx_distribution_places(store->owners, count, places, places);
    if (status == SPRAX_OK) status = spx_places_compact(&count, places, slot);
    if (status == SPRAX_OK) status = spx_exchange_create(store->owners, count, places, &plan);
    if (status == SPRAX_OK) status = spx_exchange_fetch(plan, PAGE, store->pages, fetched);
    spx_exchange_destroy(&plan);
    spx_free(places);
    return status;
}

static sprax_status copy_pages(const spx_store *store, int64_t offset, int64_t bytes, char *to)
{
    const int64_t first = offset / PAGE, end = offset + bytes;
    const int64_t count = bytes > 0 ? (end - 1) / PAGE + 1 - first : 0;
    int32_t *slot = spx_alloc(count, sizeof *slot);
    char *fetched = spx_alloc(count, PAGE);
    const sprax_status status =
        slot && fetched ? fetch_pages(store, first, count, slot, fetched) : SPRAX_ERROR_MEMORY;
    for (int64_t at = offset, length; at < end && status == SPRAX_OK; at += length) {
        length = spx_min(PAGE - at % PAGE, end - at);
        memcpy(to + (at - offset), fetched + (int64_t)slot[at / PAGE - first] * PAGE + at % PAGE,
               (size_t)length);
    }
    spx_free(slot);
    spx_free(fetched);
    return status;
}

sprax_status spx_store_copy(const spx_store *store, int64_t offset, int64_t bytes, void *to)
{
    if (store->owners) return copy_pages(store, offset, bytes, to);
    if (store->file.can_seek)
        return spx_source_read_at(&store->file, store->file.position + offset, bytes, to);
    if (store->window) spx_parallel_copy(to, store->window + offset, (size_t)bytes);
    return SPRAX_OK;
}

sprax_status spx_store_take(const spx_store *store, int64_t offset, int64_t bytes, void **array)
{
    *array = spx_alloc(bytes, 1);
    return *array ? spx_store_copy(store, offset, bytes, *array) : SPRAX_ERROR_MEMORY;
}

sprax_status spx_store_view(spx_store *store, int64_t offset, int64_t bytes, const void **viewed)
{
    spx_free(store->viewed);
    const sprax_status status = spx_store_take(store, offset, bytes, &store->viewed);
    *viewed = store->viewed;
    return status;
}

static sprax_status pull_stored(void *origin, char *to, size_t room, size_t *got)
{
    spx_store *store = origin;
    const int64_t bytes = spx_min((int64_t)room, store->bytes - store->pulled);
    SPX_TRY(spx_store_copy(store, store->pulled, bytes, to));
    store->pulled += bytes;
    *got = (size_t)bytes;
    return SPRAX_OK;
}

spx_source spx_store_source(spx_store *store, const spx_source *model)
{
    store->pulled = 0;
    spx_source source = spx_source_from(model->name, pull_stored, store, store->bytes);
    source.comm = model->comm;
    source.line = model->line;
    return source;
}
