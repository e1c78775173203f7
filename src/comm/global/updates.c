/* Aggregated updates. The executor combines a rank's updates in one slot for each element, and the
 * exchange plan, run backward, takes these to the owners. A batch borrows its slots' values from
 * the array's pending updates and returns them, so that a sum has the same order in any batches. */
#include "comm/global/schedule.h"

#include "base/status.h"
#include "comm/spans.h"

bool spx_updates_in_place(const sprax_run *run, const sprax_use *use)
{
    enum { MOST_BYTES_AN_ITERATION = 64 };
    const spx_global *a = spx_array_of(use);
    return run->schedule->batched && spx_is_update(use) && a->d->global <= INT32_MAX &&
           a->d->global * (int64_t)a->size <= MOST_BYTES_AN_ITERATION * run->owned.count;
}

/* The list of the batch's places becomes that of their positions among the pending updates. */
static sprax_status borrow(const sprax_use *use, spx_stream *stream)
{
    spx_pending *pending = &spx_array_of(use)->pending;
    int64_t *list = stream->places;
    SPX_TRY(spx_pending_open(pending, spx_update_of(use)));
    SPX_TRY(spx_stream_reserve(stream, stream->ghosts, pending->update.size));
    SPX_TRY(spx_distribution_indices(stream->d, stream->ghosts, list, list));
    for (int64_t k = 0; k < stream->ghosts; k++) {
        int32_t position = 0;
        SPX_TRY(spx_pending_find(pending, list[k], &position));
        spx_copy_item(pending->update.size, pending->values, position, stream->buffer, k);
        list[k] = position;
    }
    return SPRAX_OK;
}

sprax_status spx_updates_begin(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++) {
        const sprax_use *use = &run->form->use[u];
        spx_stream *stream = &run->schedule->stream[u];
        if (!spx_is_update(use)) continue;
        if (spx_updates_in_place(run, use)) {
            run->items[u] = spx_array_of(use)->pending.values;
        } else if (run->schedule->batched) {
            SPX_TRY(borrow(use, stream));
            run->items[u] = stream->buffer;
        } else {
            SPX_TRY(spx_exchange_outbox(stream->plan, SPX_BACKWARD, spx_item_size(use),
                                        &run->items[u]));
            spx_update_start(spx_update_of(use), stream->ghosts, run->items[u]);
        }
    }
    return SPRAX_OK;
}

static sprax_status send_to_owners(const sprax_use *use, spx_exchange *plan)
{
    const void *arrived = NULL;
    SPX_TRY(spx_exchange_start(plan, SPX_BACKWARD, spx_item_size(use), NULL));
    SPX_TRY(spx_exchange_finish(plan, SPX_BACKWARD, spx_item_size(use), &arrived));
    spx_update_apply(spx_update_of(use), plan->sends, arrived, plan->sent,
                     spx_array_of(use)->head.elements);
    return SPRAX_OK;
}

sprax_status spx_updates_end(sprax_run *run)
{
    for (int u = 0; u < run->form->uses; u++) {
        const sprax_use *use = &run->form->use[u];
        const spx_stream *stream = &run->schedule->stream[u];
        if (!spx_is_update(use)) continue;
        if (!run->schedule->batched) SPX_TRY(send_to_owners(use, stream->plan));
        for (int64_t k = 0; k < stream->ghosts && run->schedule->batched; k++)
            spx_copy_item(spx_item_size(use), stream->buffer, k, spx_array_of(use)->pending.values,
                          stream->places[k]);
    }
    return SPRAX_OK;
}
