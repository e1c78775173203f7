/* Redistribution: an exchange whose ghosts are the indices that a rank is to own. */
#include "base/memory.h"
#include "base/status.h"
#include "comm/exchange.h"
#include "comm/spans.h"

#include <inttypes.h>

struct spx_move {
    spx_exchange *exchange;
    int32_t *slot; /* the ghost that each index of `to` is */
};

void spx_move_destroy(spx_move **move)
{
    if (!*move) return;
    spx_exchange_destroy(&(*move)->exchange);
    spx_free((*move)->slot);
    spx_free(*move);
    *move = NULL;
}

static sprax_status inspect(const sprax_distribution *from, const sprax_distribution *to,
                            int64_t *places, spx_move *move)
{
    int64_t count = to->local;
    for (int64_t i = 0; i < count; i++) places[i] = sprax_distribution_to_global(to, i);
    SPX_TRY(spx_distribution_places(from, count, places, places));
    SPX_TRY(spx_places_compact(&count, places, move->slot));
    return spx_exchange_create(from, count, places, &move->exchange);
}

sprax_status spx_move_create(const sprax_distribution *from, const sprax_distribution *to,
                             spx_move **move)
{
    *move = NULL;
    if (from->global != to->global)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the distributions differ in size: %" PRId64 " and %" PRId64,
                          from->global, to->global);
    if (from->comm != to->comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "the distributions are on different communicators");
    *move = spx_alloc_zeroed(1, sizeof **move);
    if (!*move) return SPRAX_ERROR_MEMORY;
    (*move)->slot = spx_alloc(to->local, sizeof *(*move)->slot);
    int64_t *places = spx_alloc(to->local, sizeof *places);
    const sprax_status status =
        places && (*move)->slot ? inspect(from, to, places, *move) : SPRAX_ERROR_MEMORY;
    spx_free(places);
    if (status != SPRAX_OK) spx_move_destroy(move);
    return status;
}

sprax_status spx_move_items(const spx_move *move, spx_direction way, size_t item_size,
                            const void *source, void *target)
{
    const spx_exchange *plan = move->exchange;
    const bool forward = way == SPX_FORWARD;
    void *ghosts = spx_alloc(plan->ghosts, item_size);
    void *arrived = spx_alloc(forward ? 0 : plan->sends, item_size);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (ghosts && arrived && forward) {
        status = spx_exchange_fetch(plan, item_size, source, ghosts);
        if (status == SPRAX_OK)
            spx_items_gather(item_size, plan->ghosts, move->slot, ghosts, target);
    } else if (ghosts && arrived) {
        spx_items_scatter(item_size, plan->ghosts, move->slot, source, ghosts);
        status = spx_exchange_return(plan, item_size, ghosts, arrived);
        if (status == SPRAX_OK)
            spx_items_scatter(item_size, plan->sends, plan->sent, arrived, target);
    }
    spx_free(ghosts);
    spx_free(arrived);
    return status;
}
