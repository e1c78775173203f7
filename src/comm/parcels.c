/* Sending lists of any length between ranks, once. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "comm/spans.h"

#include <string.h>

void spx_parcels_free(spx_parcels *parcels)
{
    spx_free(parcels->start);
    spx_free(parcels->items);
    *parcels = (spx_parcels){0};
}

int spx_spans_fill(const sprax_comm *comm, size_t item_size, const int64_t *start,
                   sprax_span *spans)
{
    const int64_t size = (int64_t)item_size;
    int count = 0;
    for (int r = 0; r < comm->size; r++)
        if (r != comm->rank && start[r + 1] > start[r] && size > 0)
            spans[count++] = (sprax_span){r, start[r] * size, (start[r + 1] - start[r]) * size};
    return count;
}

/* The caller has filled in what is sent. `spans` has room for what is received. */
static sprax_status deliver(const sprax_comm *comm, size_t item_size, const int64_t *from,
                            sprax_span *spans, sprax_messages messages)
{
    if (comm->size == 1) return SPRAX_OK;
    messages.receives = spx_spans_fill(comm, item_size, from, spans);
    messages.receive = spans;
    SPX_TRY(spx_comm_check(comm));
    return comm->transport.deliver(comm->transport.self, &messages);
}

sprax_status spx_comm_deliver(const sprax_comm *comm, size_t item_size, const int64_t *to,
                              const void *outgoing, const int64_t *from, void *incoming)
{
    const int me = comm->rank;
    sprax_span *spans = spx_alloc(2 * (int64_t)comm->size, sizeof *spans);
    if (!spans) return SPRAX_ERROR_MEMORY;
    if (to[me + 1] > to[me])
        spx_parallel_copy((char *)incoming + (size_t)from[me] * item_size,
                          (const char *)outgoing + (size_t)to[me] * item_size,
                          (size_t)(to[me + 1] - to[me]) * item_size);
    const sprax_messages messages = {.sends = spx_spans_fill(comm, item_size, to, spans),
                                     .send = spans,
                                     .outgoing = outgoing,
                                     .incoming = incoming};
    const sprax_status status = deliver(comm, item_size, from, spans + comm->size, messages);
    spx_free(spans);
    return status;
}

/* Room for what the ranks will send, each having said how much in its own told[this rank]. */
static sprax_status make_room(const sprax_comm *comm, size_t item_size, const int64_t *told,
                              spx_parcels *received)
{
    int64_t *start = received->start = spx_alloc(comm->size + 1, sizeof *start);
    if (!start) return SPRAX_ERROR_MEMORY;
    start[0] = 0;
    start[1] = told[0];
    SPX_TRY(spx_comm_check(comm));
    if (comm->size > 1) SPX_TRY(comm->transport.tell_each(comm->transport.self, told, start + 1));
    for (int r = 0; r < comm->size; r++) start[r + 1] += start[r];
    received->count = start[comm->size];
    received->items = spx_alloc(received->count, item_size);
    return received->items ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status keep_on_success(sprax_status status, spx_parcels *received)
{
    if (status != SPRAX_OK) spx_parcels_free(received);
    return status;
}

sprax_status spx_comm_all_to_all(const sprax_comm *comm, size_t item_size, const int64_t *start,
                                 const void *items, spx_parcels *received)
{
    *received = (spx_parcels){0};
    int64_t *told = spx_alloc(comm->size, sizeof *told);
    if (!told) return SPRAX_ERROR_MEMORY;
    for (int r = 0; r < comm->size; r++) told[r] = start[r + 1] - start[r];
    sprax_status status = make_room(comm, item_size, told, received);
    spx_free(told);
    if (status == SPRAX_OK)
        status = spx_comm_deliver(comm, item_size, start, items, received->start, received->items);
    return keep_on_success(status, received);
}

sprax_status spx_comm_route(const sprax_comm *comm, size_t item_size, int64_t count, const int *to,
                            const void *items, spx_parcels *received)
{
    *received = (spx_parcels){0};
    int64_t *start = spx_alloc_zeroed(comm->size + 2, sizeof *start);
    char *sorted = spx_alloc(count, item_size);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (start && sorted) {
        for (int64_t k = 0; k < count; k++)
            if (to[k] >= 0) start[to[k] + 2]++;
        for (int r = 0; r < comm->size; r++) start[r + 2] += start[r + 1];
        for (int64_t k = 0; k < count; k++)
            if (to[k] >= 0) spx_copy_item(item_size, items, k, sorted, start[to[k] + 1]++);
        status = spx_comm_all_to_all(comm, item_size, start, sorted, received);
    }
    spx_free(start);
    spx_free(sorted);
    return status;
}

static sprax_status gather(const sprax_comm *comm, size_t item_size, const int64_t *told,
                           const void *items, sprax_span *spans, spx_parcels *received)
{
    const int me = comm->rank;
    SPX_TRY(make_room(comm, item_size, told, received));
    sprax_messages messages = {.send = spans, .outgoing = items, .incoming = received->items};
    for (int r = 0; r < comm->size; r++)
        if (r != me && told[r] > 0 && item_size > 0)
            spans[messages.sends++] = (sprax_span){r, 0, told[r] * (int64_t)item_size};
    if (told[me] > 0)
        memcpy((char *)received->items + (size_t)received->start[me] * item_size, items,
               (size_t)told[me] * item_size);
    return deliver(comm, item_size, received->start, spans + comm->size, messages);
}

sprax_status spx_comm_gather(const sprax_comm *comm, int root, size_t item_size, int64_t count,
                             const void *items, spx_parcels *received)
{
    *received = (spx_parcels){0};
    int64_t *told = spx_alloc(comm->size, sizeof *told);
    sprax_span *spans = spx_alloc(2 * (int64_t)comm->size, sizeof *spans);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (told && spans) {
        for (int r = 0; r < comm->size; r++)
            told[r] = root == SPX_EVERY_RANK || r == root ? count : 0;
        status = gather(comm, item_size, told, items, spans, received);
    }
    spx_free(told);
    spx_free(spans);
    return keep_on_success(status, received);
}

sprax_status spx_count_shares(const sprax_comm *comm, int64_t count, int64_t *before, int64_t *all)
{
    *before = 0;
    *all = count;
    if (comm->size == 1) return SPRAX_OK;
    spx_parcels counts;
    SPX_TRY(spx_comm_gather(comm, SPX_EVERY_RANK, sizeof count, 1, &count, &counts));
    *all = 0;
    for (int r = 0; r < comm->size; r++) {
        if (r == comm->rank) *before = *all;
        *all += ((const int64_t *)counts.items)[r];
    }
    spx_parcels_free(&counts);
    return SPRAX_OK;
}
