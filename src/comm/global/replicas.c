/* Copies of the remote elements that a loop reads. */
#include "comm/global/schedule.h"

#include "base/memory.h"
#include "base/status.h"
#include "comm/spans.h"

/* items[k] = the fields of element index[k], or of element k where there is no index. */
static void pack(const sprax_use *use, int64_t count, const int32_t *index, char *items)
{
    const spx_global *a = spx_array_of(use);
    const size_t size = a->size, item_size = use->item_size;
    if (!use->fields && index) spx_items_gather(size, count, index, a->head.elements, items);
    if (!use->fields && !index) memcpy(items, a->head.elements, (size_t)count * size);
    for (int f = 0; f < use->fields; f++) {
        const sprax_field field = use->field[f];
        const char *from = a->head.elements + field.in_element;
        for (int64_t k = 0; k < count; k++)
            spx_copy_item(field.size, from + (size_t)(index ? index[k] : k) * size, 0,
                          items + (size_t)k * item_size + field.in_item, 0);
    }
}

/* An array's room goes to the first use that reads whole elements. */
static bool fits_in_room(const sprax_run *run, int u)
{
    const sprax_use *use = run->form->use;
    const int64_t ghosts = run->schedule->stream[u].ghosts;
    for (int earlier = 0; earlier < u && ghosts > 0; earlier++)
        if (use[earlier].array == use[u].array && use[earlier].kind == SPRAX_ACCESS_GET &&
            !use[earlier].fields)
            return false;
    return !use[u].fields && ghosts <= spx_array_of(&use[u])->room;
}

static sprax_status place_items(sprax_run *run, int u)
{
    const sprax_use *use = &run->form->use[u];
    spx_stream *stream = &run->schedule->stream[u];
    run->items[u] = spx_array_of(use)->head.elements;
    if (fits_in_room(run, u)) return SPRAX_OK;
    SPX_TRY(spx_stream_reserve(stream, stream->d->local + stream->ghosts, spx_item_size(use)));
    if (!stream->copied) pack(use, stream->d->local, NULL, stream->buffer);
    stream->copied = true;
    run->items[u] = stream->buffer;
    return SPRAX_OK;
}

static char *ghosts_of(const sprax_run *run, int u)
{
    const size_t owned = (size_t)run->schedule->stream[u].d->local;
    return (char *)run->items[u] + owned * spx_item_size(&run->form->use[u]);
}

sprax_status spx_replicas_align(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++) {
        const spx_global *a = spx_array_of(&run->form->use[u]);
        if (run->form->use[u].kind != SPRAX_ACCESS_AT || spx_same_layout(a->d, run->d)) continue;
        run->copies |= UINT32_C(1) << u;
        run->items[u] = spx_alloc(run->d->local, a->size);
        if (!run->items[u]) return SPRAX_ERROR_MEMORY;
        SPX_TRY(spx_global_copy(a, run->d, run->items[u]));
    }
    return SPRAX_OK;
}

sprax_status spx_replicas_plan(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++) {
        const sprax_use *use = &run->form->use[u];
        spx_stream *stream = &run->schedule->stream[u];
        if (!stream->d || use->pass != run->pass) continue;
        if (run->schedule->batched && spx_is_update(use)) continue; /* its updates stay pending */
        SPX_TRY(spx_exchange_create(stream->d, stream->ghosts, stream->places, &stream->plan));
        spx_free(stream->places);
        stream->places = NULL;
    }
    return SPRAX_OK;
}

static sprax_status fetch(sprax_run *run, int u)
{
    const spx_exchange *plan = run->schedule->stream[u].plan;
    const size_t size = spx_item_size(&run->form->use[u]);
    SPX_TRY(place_items(run, u));
    char *packed = spx_alloc_zeroed(plan->sends, size);
    if (!packed) return SPRAX_ERROR_MEMORY;
    pack(&run->form->use[u], plan->sends, plan->sent, packed);
    const sprax_status status =
        spx_comm_deliver(run->d->comm, size, plan->to, packed, plan->from, ghosts_of(run, u));
    spx_free(packed);
    return status;
}

sprax_status spx_replicas_fetch(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++)
        if (run->form->use[u].kind == SPRAX_ACCESS_GET && run->form->use[u].pass == run->pass)
            SPX_TRY(fetch(run, u));
    return SPRAX_OK;
}

sprax_status spx_replicas_start(sprax_run *run)
{
    const sprax_use *use = run->form->use;
    for (int u = 0; u < run->form->uses; u++) {
        if (use[u].kind != SPRAX_ACCESS_GET) continue;
        spx_exchange *plan = run->schedule->stream[u].plan;
        void *outgoing = NULL;
        SPX_TRY(spx_exchange_outbox(plan, SPX_FORWARD, spx_item_size(&use[u]), &outgoing));
        pack(&use[u], plan->sends, plan->sent, outgoing);
        SPX_TRY(spx_exchange_start(plan, SPX_FORWARD, spx_item_size(&use[u]), NULL));
    }
    for (int u = 0; u < run->form->uses; u++)
        if (use[u].kind == SPRAX_ACCESS_GET) SPX_TRY(place_items(run, u));
    return SPRAX_OK;
}

sprax_status spx_replicas_finish(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++) {
        if (run->form->use[u].kind != SPRAX_ACCESS_GET) continue;
        spx_exchange *plan = run->schedule->stream[u].plan;
        const size_t size = spx_item_size(&run->form->use[u]);
        const void *arrived = NULL;
        SPX_TRY(spx_exchange_finish(plan, SPX_FORWARD, size, &arrived));
        memcpy(ghosts_of(run, u), arrived, (size_t)plan->ghosts * size);
    }
    return SPRAX_OK;
}
