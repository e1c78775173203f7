/* The inspector and executor of Saltz and others: each rank tells the owners once what it reads. */
#include "comm/exchange.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "comm/spans.h"

struct spx_lane {
    struct spx_lane *next;
    spx_direction way;
    size_t item_size;
    bool owns_buffers, connected;
    void *channel;
    sprax_messages messages;
    sprax_span spans[];
};

typedef struct spx_lane lane;

static void destroy_lane(const spx_exchange *plan, lane *l)
{
    const sprax_transport *t = &plan->owners->comm->transport;
    if (l->channel) t->close_channel(t->self, l->channel);
    if (l->owns_buffers) {
        spx_free((void *)l->messages.outgoing);
        spx_free(l->messages.incoming);
    }
    spx_free(l);
}

void spx_exchange_destroy(spx_exchange **handle)
{
    spx_exchange *plan = *handle;
    if (!plan) return;
    *handle = NULL;
    while (plan->lanes) {
        lane *l = plan->lanes;
        plan->lanes = l->next;
        destroy_lane(plan, l);
    }
    sprax_distribution_destroy(&plan->owners);
    spx_free(plan->from);
    spx_free(plan->to);
    spx_free(plan->sent);
    spx_free(plan);
}

static sprax_status tell_owners(const int64_t *places, spx_exchange *plan)
{
    const sprax_distribution *d = plan->owners;
    plan->from = spx_alloc(d->comm->size + 1, sizeof *plan->from);
    int32_t *wanted = spx_alloc(plan->ghosts, sizeof *wanted);
    spx_parcels asked = {0};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (plan->from && wanted) {
        int64_t k = plan->from[0] = 0;
        for (int r = 0; r < d->comm->size; plan->from[++r] = k)
            for (; k < plan->ghosts && places[k] < d->first[r + 1]; k++)
                wanted[k] = (int32_t)(places[k] - d->first[r]);
        status = spx_comm_all_to_all(d->comm, sizeof *wanted, plan->from, wanted, &asked);
    }
    plan->sends = asked.count;
    plan->to = asked.start;
    plan->sent = asked.items;
    spx_free(wanted);
    return status;
}

sprax_status spx_exchange_create(const sprax_distribution *owners, int64_t count,
                                 const int64_t *places, spx_exchange **plan)
{
    *plan = spx_alloc(1, sizeof **plan);
    if (!*plan) return SPRAX_ERROR_MEMORY;
    **plan = (spx_exchange){.owners = sprax_distribution_retain(owners), .ghosts = count};
    const sprax_status status = tell_owners(places, *plan);
    if (status != SPRAX_OK) spx_exchange_destroy(plan);
    return status;
}

sprax_status spx_exchange_copy(const spx_exchange *plan, spx_exchange **copy)
{
    const int64_t bounds = plan->owners->comm->size + 1;
    *copy = spx_alloc(1, sizeof **copy);
    if (!*copy) return SPRAX_ERROR_MEMORY;
    **copy = (spx_exchange){.owners = sprax_distribution_retain(plan->owners),
                            .ghosts = plan->ghosts,
                            .from = spx_duplicate(plan->from, bounds, sizeof *plan->from),
                            .sends = plan->sends,
                            .to = spx_duplicate(plan->to, bounds, sizeof *plan->to),
                            .sent = spx_duplicate(plan->sent, plan->sends, sizeof *plan->sent)};
    if ((*copy)->from && (*copy)->to && (*copy)->sent) return SPRAX_OK;
    spx_exchange_destroy(copy);
    return SPRAX_ERROR_MEMORY;
}

static const int64_t *leaving(const spx_exchange *plan, spx_direction way)
{
    return way == SPX_FORWARD ? plan->to : plan->from;
}

static const int64_t *arriving(const spx_exchange *plan, spx_direction way)
{
    return way == SPX_FORWARD ? plan->from : plan->to;
}

static lane *find_lane(const spx_exchange *plan, spx_direction way, size_t item_size)
{
    lane *l = plan->lanes;
    while (l && (l->way != way || l->item_size != item_size)) l = l->next;
    return l;
}

sprax_status spx_exchange_use_buffers(spx_exchange *plan, spx_direction way, size_t item_size,
                                      void *outgoing, void *incoming, bool on_device)
{
    const sprax_comm *comm = plan->owners->comm;
    int peers = 0;
    for (int r = 0; r < comm->size; r++)
        peers += (plan->to[r + 1] > plan->to[r]) + (plan->from[r + 1] > plan->from[r]);
    lane *l = spx_alloc(1, sizeof *l + (size_t)peers * sizeof *l->spans);
    if (!l) return SPRAX_ERROR_MEMORY;
    *l = (lane){plan->lanes, way, item_size, .channel = NULL};
    const int sends = spx_spans_fill(comm, item_size, leaving(plan, way), l->spans);
    const int receives = spx_spans_fill(comm, item_size, arriving(plan, way), l->spans + sends);
    l->messages = (sprax_messages){sends,    receives, l->spans, l->spans + sends,
                                   outgoing, incoming, on_device};
    plan->lanes = l;
    return SPRAX_OK;
}

static sprax_status make_lane(spx_exchange *plan, spx_direction way, size_t item_size, lane **l)
{
    *l = find_lane(plan, way, item_size);
    if (*l) return SPRAX_OK;
    const int ranks = plan->owners->comm->size;
    void *outgoing = spx_alloc(leaving(plan, way)[ranks], item_size);
    void *incoming = spx_alloc(arriving(plan, way)[ranks], item_size);
    if (!outgoing || !incoming ||
        spx_exchange_use_buffers(plan, way, item_size, outgoing, incoming, false) != SPRAX_OK) {
        spx_free(outgoing);
        spx_free(incoming);
        return SPRAX_ERROR_MEMORY;
    }
    *l = plan->lanes;
    (*l)->owns_buffers = true;
    return SPRAX_OK;
}

/* Past the check, every rank connects: so a lane is connected on all of them or on none. */
static sprax_status connect(const sprax_comm *comm, lane *l)
{
    const sprax_transport *t = &comm->transport;
    if (!l->channel) SPX_TRY(t->prepare_channel(t->self, &l->messages, &l->channel));
    SPX_TRY(spx_comm_check(comm));
    SPX_TRY(t->connect_channel(t->self, l->channel));
    l->connected = true;
    return SPRAX_OK;
}

void spx_exchange_pack(const spx_exchange *plan, size_t item_size, const void *items,
                       void *outgoing)
{
    for (int r = 0; r < plan->owners->comm->size; r++) {
        const int64_t count = plan->to[r + 1] - plan->to[r];
        if (count == 0) continue;
        const int32_t *sent = plan->sent + plan->to[r]; /* these ascend */
        char *to = (char *)outgoing + (size_t)plan->to[r] * item_size;
        if (sent[count - 1] - sent[0] == count - 1)
            spx_parallel_copy(to, (const char *)items + (size_t)sent[0] * item_size,
                              (size_t)count * item_size);
        else
            spx_items_gather(item_size, count, sent, items, to);
    }
}

sprax_status spx_exchange_outbox(spx_exchange *plan, spx_direction way, size_t item_size,
                                 void **outgoing)
{
    lane *l = NULL;
    SPX_TRY(make_lane(plan, way, item_size, &l));
    *outgoing = (void *)l->messages.outgoing;
    return SPRAX_OK;
}

sprax_status spx_exchange_start(spx_exchange *plan, spx_direction way, size_t item_size,
                                const void *items)
{
    const sprax_comm *comm = plan->owners->comm;
    lane *l = NULL;
    SPX_TRY(spx_comm_standing(comm));
    SPX_TRY(make_lane(plan, way, item_size, &l));
    if (comm->size > 1 && !l->connected) SPX_TRY(connect(comm, l));
    char *outgoing = (char *)l->messages.outgoing;
    if (items && way == SPX_FORWARD)
        spx_exchange_pack(plan, item_size, items, outgoing);
    else if (items)
        spx_parallel_copy(outgoing, items, (size_t)plan->ghosts * item_size);
    if (comm->size > 1) SPX_TRY(comm->transport.start(comm->transport.self, l->channel));

    const int64_t *own = leaving(plan, way) + comm->rank;
    if (own[1] > own[0])
        spx_parallel_copy(
            (char *)l->messages.incoming + (size_t)arriving(plan, way)[comm->rank] * item_size,
            outgoing + (size_t)own[0] * item_size, (size_t)(own[1] - own[0]) * item_size);
    return SPRAX_OK;
}

sprax_status spx_exchange_finish(spx_exchange *plan, spx_direction way, size_t item_size,
                                 const void **arrived)
{
    const sprax_comm *comm = plan->owners->comm;
    const lane *l = find_lane(plan, way, item_size);
    bool alarmed = false;
    *arrived = l->messages.incoming;
    if (comm->size == 1) return SPRAX_OK;
    SPX_TRY(spx_comm_standing(comm));
    SPX_TRY(comm->transport.finish(comm->transport.self, l->channel, &alarmed));
    return alarmed ? spx_comm_answer_alarm(comm) : SPRAX_OK;
}

sprax_status spx_exchange_fetch(const spx_exchange *plan, size_t item_size, const void *owned,
                                void *ghosts)
{
    void *packed = spx_alloc(plan->sends, item_size);
    if (!packed) return SPRAX_ERROR_MEMORY;
    spx_exchange_pack(plan, item_size, owned, packed);
    const sprax_status status =
        spx_comm_deliver(plan->owners->comm, item_size, plan->to, packed, plan->from, ghosts);
    spx_free(packed);
    return status;
}

sprax_status spx_exchange_return(const spx_exchange *plan, size_t item_size, const void *ghosts,
                                 void *arrived)
{
    return spx_comm_deliver(plan->owners->comm, item_size, plan->from, ghosts, plan->to, arrived);
}
