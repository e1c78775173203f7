/* Parallel loops as they are written. Such a loop begins by copying each array into its window, and
 * only until the barrier that ends it do other ranks read there. So no read meets a write, and
 * optimised loops need no barrier at all. */
#include "comm/global/array.h"

#include "base/scalar.h"
#include "base/status.h"
#include "comm/distribution.h"

#include <inttypes.h>
#include <string.h>

static bool is_shared(const spx_global *a, const sprax_comm *comm)
{
    return a->d->comm == comm && spx_extent_is_shared(spx_extent_of(a->d));
}

static sprax_status publish(const void *values, int64_t bytes, const sprax_comm *comm,
                            spx_window *window)
{
    const sprax_transport *t = &comm->transport;
    if (!window->handle) {
        SPX_TRY(spx_comm_check(comm));
        SPX_TRY(t->open_window(t->self, bytes, &window->memory, &window->handle));
    }
    if (bytes > 0) memcpy(window->memory, values, (size_t)bytes);
    return t->publish_window(t->self, window->handle);
}

static sprax_status publish_arrays(const sprax_comm *comm)
{
    for (spx_global *a = spx_globals()->arrays; a; a = a->next) {
        if (!is_shared(a, comm)) continue;
        const sprax_distribution *d = a->d;
        SPX_TRY(publish(a->head.elements, d->local * (int64_t)a->size, comm, &a->window));
        if (d->kind != SPX_INDEX_SET) continue;
        const int64_t block = spx_block_length(d->global, comm->size);
        const int64_t entries = spx_max(spx_min(block, d->global - block * comm->rank), 0);
        SPX_TRY(publish(d->directory, entries * (int64_t)sizeof(int64_t), comm, &a->directory));
    }
    return SPRAX_OK;
}

sprax_status sprax_loop_begin(const sprax_distribution *d, sprax_owned *owned)
{
    if (!d) return sprax_fail(SPRAX_ERROR_INPUT, "the distribution of a parallel loop is NULL");
    SPX_TRY(spx_refuse_in_loop("a parallel loop begins"));
    spx_collective_begin(d->comm);
    SPX_TRY(spx_collective_end(d->comm, publish_arrays(d->comm)));
    spx_globals()->loop = d->comm;
    spx_globals()->counts.plain_loops++;
    *owned = spx_owned_of(d);
    return SPRAX_OK;
}

sprax_status spx_global_flush(spx_global *a)
{
    const spx_update own = a->pending.update;
    int64_t most[] = {own.kind, own.number};
    sprax_status status = spx_comm_reduce_integers(a->d->comm, SPRAX_MAX, 2, most);
    if (status == SPRAX_OK && most[0] != SPRAX_ACCESS_AT) {
        const spx_update agreed = {(sprax_access_kind)most[0], (sprax_number_kind)most[1], a->size};
        status = spx_pending_open(&a->pending, agreed);
        if (status == SPRAX_OK) status = spx_pending_deliver(&a->pending, a->d, a->head.elements);
    }
    spx_pending_clear(&a->pending);
    return status;
}

static sprax_status flush_arrays(const sprax_comm *comm)
{
    bool any = false;
    for (const spx_global *a = spx_globals()->arrays; a; a = a->next) any |= a->pending.count > 0;
    SPX_TRY(spx_comm_any(comm, &any));
    for (spx_global *a = spx_globals()->arrays; a && any; a = a->next)
        if (a->d->comm == comm || a->d->comm->size == 1) SPX_TRY(spx_global_flush(a));
    return any ? spx_comm_check(comm) : SPRAX_OK;
}

sprax_status sprax_loop_end(void)
{
    const sprax_comm *comm = spx_globals()->loop;
    if (!comm) return sprax_fail(SPRAX_ERROR_INPUT, "no parallel loop has begun");
    spx_globals()->loop = NULL;
    /* Nothing follows the last barrier, so success needs no second one. */
    const sprax_status status = flush_arrays(comm);
    if (status == SPRAX_OK) return status;
    for (spx_global *a = spx_globals()->arrays; a; a = a->next) spx_pending_clear(&a->pending);
    return sprax_comm_agree(comm, status);
}

static sprax_status check_access(const spx_global *a, int64_t index)
{
    if (!a) return sprax_fail(SPRAX_ERROR_INPUT, "the global array is NULL");
    return spx_refuse_index(a->d, index);
}

static sprax_status check_in_loop(const spx_global *a, const char *what)
{
    const sprax_comm *loop = spx_globals()->loop;
    if (loop && (loop == a->d->comm || a->d->comm->size == 1)) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "%s only inside SPRAX_FORALL or SPRAX_EACH_RANK, on the array's "
                      "communicator and the thread that made it",
                      what);
}

static sprax_status read_item(const sprax_comm *comm, spx_window window, int rank, int64_t item,
                              size_t size, void *into)
{
    const sprax_span span = {rank, item * (int64_t)size, (int64_t)size};
    return comm->transport.read_window(comm->transport.self, window.handle, span, into);
}

static sprax_status read_remote(const spx_global *a, int64_t index, void *into)
{
    const sprax_distribution *d = a->d;
    int64_t place = index;
    if (d->kind == SPX_CYCLIC) SPX_TRY(spx_distribution_places(d, 1, &index, &place));
    if (d->kind == SPX_INDEX_SET) {
        const int64_t block = spx_block_length(d->global, d->comm->size);
        SPX_TRY(read_item(d->comm, a->directory, (int)(index / block), index % block, sizeof place,
                          &place));
    }
    const int owner = spx_place_owner(d, place);
    spx_globals()->counts.remote_reads++;
    return read_item(d->comm, a->window, owner, place - d->first[owner], a->size, into);
}

sprax_status sprax_global_find(const void *array, int64_t index, void *room, void **element)
{
    const spx_global *a = array;
    SPX_TRY(check_access(a, index));
    const int64_t local = sprax_distribution_to_local(a->d, index);
    *element = local >= 0 ? a->head.elements + (size_t)local * a->size : room;
    if (local >= 0) return SPRAX_OK;
    if (!room)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "SPRAX_AT names element %" PRId64 ", which rank %d does not own: read it "
                          "with SPRAX_GET, or write it with SPRAX_PUT",
                          index, a->d->comm->rank);
    SPX_TRY(check_in_loop(a, "another rank's element can be read"));
    return read_remote(a, index, room);
}

sprax_status sprax_global_update(void *array, int64_t index, sprax_access_kind kind,
                                 sprax_number_kind number, const void *value)
{
    spx_global *a = array;
    SPX_TRY(check_access(a, index));
    SPX_TRY(check_in_loop(a, "an element can be updated"));
    if (a->d->kind == SPX_REPLICATED)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a replicated array is changed through SPRAX_AT alone");
    int32_t position = 0;
    SPX_TRY(spx_pending_open(&a->pending, (spx_update){kind, number, a->size}));
    SPX_TRY(spx_pending_find(&a->pending, index, &position));
    spx_update_apply(a->pending.update, 1, value, &position, a->pending.values);
    return SPRAX_OK;
}
