/* Communicators, their reductions, and how one rank's failure becomes every rank's. */
#include "comm/comm.h"

#include "base/cpu.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "runtime/module.h"

#include <math.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024, NO_RANK = INT32_MAX };

/* The count of a packet that was merged from different reductions. */
enum { OUT_OF_STEP = -1 };

typedef struct {
    sprax_status status;
    char message[MESSAGE_SIZE];
} failure;

struct spx_comm_state {
    int _Atomic references;
    int depth;        /* of spx_collective_begin */
    failure standing; /* known to all ranks, and being unwound */
};

static const sprax_comm alone = {.rank = 0,
                                 .size = 1,
                                 .transport = {.name = "serial",
                                               .size = 1,
                                               .node_size = 1,
                                               .cpu_sharers = 1,
                                               .handle = -1,
                                               .adapter = ""}};

const sprax_comm *sprax_comm_self(void)
{
    return &alone;
}

sprax_status sprax_comm_from_transport(const sprax_transport *transport, sprax_comm **comm)
{
    if (!transport) return spx_fail_null("transport");
    sprax_comm *made = spx_alloc(1, sizeof *made);
    struct spx_comm_state *state = spx_alloc_zeroed(1, sizeof *state);
    sprax_packet packet = {.failed = made && state && comm ? NO_RANK : transport->rank};
    sprax_status status = transport->merge(transport->self, &packet);
    if (status == SPRAX_OK && !comm) status = spx_fail_null("comm");
    if (status == SPRAX_OK && (packet.failed != NO_RANK || !made || !state))
        status = spx_fail_memory();
    if (comm) *comm = status == SPRAX_OK ? made : NULL;
    if (status != SPRAX_OK) {
        transport->destroy(transport->self);
        spx_free(made);
        spx_free(state);
        return status;
    }
    state->references = 1;
    *made = (sprax_comm){transport->rank, transport->size, *transport, state};
    spx_share_cpus(transport->cpu_sharers);
    spx_devices_share(transport->node_rank, transport->node_size);
    return SPRAX_OK;
}

sprax_comm *spx_comm_retain(const sprax_comm *comm)
{
    if (comm->state) comm->state->references++;
    return (sprax_comm *)comm;
}

void sprax_comm_destroy(sprax_comm **handle)
{
    if (!handle || !*handle) return;
    sprax_comm *comm = *handle;
    *handle = NULL;
    if (!comm->state || --comm->state->references > 0) return;
    comm->transport.destroy(comm->transport.self);
    spx_free(comm->state);
    spx_free(comm);
}

int sprax_comm_rank(const sprax_comm *comm)
{
    return comm->rank;
}

int sprax_comm_size(const sprax_comm *comm)
{
    return comm->size;
}

const sprax_transport *sprax_comm_transport(const sprax_comm *comm)
{
    return &comm->transport;
}

void sprax_packet_merge(const sprax_packet *from, sprax_packet *into)
{
    if (from->failed < into->failed) into->failed = from->failed;
    into->failures += from->failures;
    if (into->failed != NO_RANK) return;
    if (from->how != into->how || from->count != into->count) into->count = OUT_OF_STEP;
    for (int i = 0; i < into->count; i++) {
        const long double a = from->value[i], b = into->value[i];
        if (into->how == SPRAX_SUM || isnan(a) || isnan(b))
            into->value[i] = a + b;
        else /* adding 0 makes -0 and 0 one */
            into->value[i] = (into->how == SPRAX_MAX ? fmaxl(a, b) : fminl(a, b)) + 0;
    }
}

sprax_status spx_comm_standing(const sprax_comm *comm)
{
    if (!comm->state || comm->state->standing.status == SPRAX_OK) return SPRAX_OK;
    return sprax_fail(comm->state->standing.status, "%s", comm->state->standing.message);
}

/* All ranks are here together, once a packet has shown them that one has failed. */
static sprax_status settle(const sprax_comm *comm, const sprax_packet *packet, sprax_status own)
{
    const sprax_transport *t = &comm->transport;
    failure *standing = &comm->state->standing;
    *standing = (failure){.status = own};
    if (packet->failures == comm->size)
        spx_format(standing->message, MESSAGE_SIZE, "%s", sprax_last_error());
    else
        spx_format(standing->message, MESSAGE_SIZE, "%s (on rank %d)", sprax_last_error(),
                   comm->rank);
    sprax_status status = t->recover(t->self);
    if (status == SPRAX_OK)
        status = t->broadcast(t->self, packet->failed, sizeof *standing, standing);
    if (status != SPRAX_OK) {
        standing->status = status;
        spx_format(standing->message, MESSAGE_SIZE, "%s", sprax_last_error());
    }
    return spx_comm_standing(comm);
}

static sprax_status fail_out_of_step(void)
{
    return sprax_fail(SPRAX_ERROR_RANKS,
                      "the ranks have not made the same calls in the same order");
}

static sprax_status merge(const sprax_comm *comm, sprax_status own, sprax_packet *packet)
{
    const sprax_transport *t = &comm->transport;
    SPX_TRY(spx_comm_standing(comm));
    packet->failed = own == SPRAX_OK ? NO_RANK : comm->rank;
    packet->failures = own != SPRAX_OK;
    if (own != SPRAX_OK) SPX_TRY(t->alarm(t->self));
    SPX_TRY(t->merge(t->self, packet));
    if (packet->failed != NO_RANK) return settle(comm, packet, own);
    if (packet->count != OUT_OF_STEP) return SPRAX_OK;
    return settle(comm, &(sprax_packet){.failed = 0, .failures = comm->size}, fail_out_of_step());
}

sprax_status spx_comm_check(const sprax_comm *comm)
{
    return comm->size == 1 ? SPRAX_OK : merge(comm, SPRAX_OK, &(sprax_packet){0});
}

sprax_status spx_comm_answer_alarm(const sprax_comm *comm)
{
    SPX_TRY(spx_comm_check(comm));
    return fail_out_of_step();
}

sprax_status spx_comm_agree(const sprax_comm *comm, sprax_status status)
{
    if (comm->size == 1) return status;
    const sprax_status agreed = merge(comm, status, &(sprax_packet){0});
    comm->state->standing.status = SPRAX_OK;
    return agreed != SPRAX_OK ? agreed : status;
}

void spx_collective_begin(const sprax_comm *comm)
{
    if (comm->size > 1) comm->state->depth++;
}

sprax_status spx_collective_end(const sprax_comm *comm, sprax_status status)
{
    return comm->size == 1 || --comm->state->depth > 0 ? status : spx_comm_agree(comm, status);
}

sprax_status sprax_comm_agree(const sprax_comm *comm, sprax_status status)
{
    if (!comm) return spx_fail_null("comm");
    spx_collective_begin(comm);
    return spx_collective_end(comm, status);
}

sprax_status spx_comm_reduce(const sprax_comm *comm, sprax_reduction how, int count,
                             long double *values)
{
    if (comm->size == 1) return SPRAX_OK;
    const bool fits = count <= SPRAX_PACKET_VALUES;
    sprax_packet packet = {.how = how, .count = fits ? count : 0};
    for (int i = 0; i < packet.count; i++) packet.value[i] = values[i];
    SPX_TRY(merge(comm, SPRAX_OK, &packet));
    for (int i = 0; i < packet.count; i++) values[i] = packet.value[i];
    if (fits) return SPRAX_OK;
    if (how == SPRAX_SUM) return comm->transport.sum(comm->transport.self, count, values);
    /* MPI's own maximum may drop a NaN, so these go by packets. */
    for (int i = 0; i < count; i += SPRAX_PACKET_VALUES) {
        packet.count = count - i < SPRAX_PACKET_VALUES ? count - i : SPRAX_PACKET_VALUES;
        memcpy(packet.value, values + i, (size_t)packet.count * sizeof *values);
        SPX_TRY(merge(comm, SPRAX_OK, &packet));
        memcpy(values + i, packet.value, (size_t)packet.count * sizeof *values);
    }
    return SPRAX_OK;
}

sprax_status spx_comm_sum(const sprax_comm *comm, int count, sprax_scalar *values)
{
    return spx_comm_reduce(comm, SPRAX_SUM, 2 * count, (long double *)values);
}

/* Of doubles, or else of integers, by way of `wide`, which has room for `batch` values. */
static sprax_status reduce_batches(const sprax_comm *comm, sprax_reduction how, int count,
                                   double *doubles, int64_t *integers, int batch, long double *wide)
{
    for (int64_t first = 0; first < count; first += batch) {
        const int n = (int)spx_min(batch, count - first);
        for (int i = 0; i < n; i++)
            wide[i] = doubles ? doubles[first + i] : (long double)integers[first + i];
        SPX_TRY(spx_comm_reduce(comm, how, n, wide));
        for (int i = 0; i < n && doubles; i++) doubles[first + i] = (double)wide[i];
        for (int i = 0; i < n && !doubles; i++)
            integers[first + i] = wide[i] >= (long double)INT64_MAX ? INT64_MAX : (int64_t)wide[i];
    }
    return SPRAX_OK;
}

/* Lists with an item for each rank or part must not take a round for every few of them. */
static sprax_status reduce_widened(const sprax_comm *comm, sprax_reduction how, int count,
                                   double *doubles, int64_t *integers)
{
    enum { FEW = 64, MOST_AT_ONCE = 1 << 15 };
    long double few[FEW];
    if (comm->size == 1) return SPRAX_OK;
    if (count <= FEW) return reduce_batches(comm, how, count, doubles, integers, FEW, few);
    const int batch = (int)spx_min(count, MOST_AT_ONCE);
    long double *wide = spx_alloc(batch, sizeof *wide);
    if (!wide) return SPRAX_ERROR_MEMORY;
    const sprax_status status = reduce_batches(comm, how, count, doubles, integers, batch, wide);
    spx_free(wide);
    return status;
}

sprax_status spx_comm_reduce_integers(const sprax_comm *comm, sprax_reduction how, int count,
                                      int64_t *values)
{
    return reduce_widened(comm, how, count, NULL, values);
}

static sprax_status reduce_doubles(const sprax_comm *comm, sprax_reduction how, int count,
                                   double *values)
{
    if (!values && count > 0) return spx_fail_null("values");
    if ((unsigned)how > SPRAX_MIN)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_reduction", (int)how);
    return reduce_widened(comm, how, count, values, NULL);
}

sprax_status sprax_comm_reduce(const sprax_comm *comm, sprax_reduction how, int count,
                               double *values)
{
    if (!comm) return spx_fail_null("comm");
    /* Nothing follows the last merge, so success needs no second one. */
    const sprax_status status = reduce_doubles(comm, how, count, values);
    return status == SPRAX_OK ? status : sprax_comm_agree(comm, status);
}

static sprax_status reduce_flag(const sprax_comm *comm, sprax_reduction how, bool *flag)
{
    long double value = *flag;
    SPX_TRY(spx_comm_reduce(comm, how, 1, &value));
    *flag = value != 0;
    return SPRAX_OK;
}

sprax_status spx_comm_any(const sprax_comm *comm, bool *flag)
{
    return reduce_flag(comm, SPRAX_MAX, flag);
}

sprax_status spx_comm_all(const sprax_comm *comm, bool *flag)
{
    return reduce_flag(comm, SPRAX_MIN, flag);
}

sprax_status spx_comm_start_sum(const sprax_comm *comm, int count, const long double *values)
{
    if (comm->size == 1) return SPRAX_OK;
    sprax_packet packet = {.failed = NO_RANK, .how = SPRAX_SUM, .count = count};
    SPX_TRY(spx_comm_standing(comm));
    memcpy(packet.value, values, (size_t)count * sizeof *values);
    return comm->transport.start_merge(comm->transport.self, &packet);
}

sprax_status spx_comm_finish_sum(const sprax_comm *comm, long double *values)
{
    if (comm->size == 1) return SPRAX_OK;
    sprax_packet packet;
    bool alarmed = false;
    SPX_TRY(spx_comm_standing(comm));
    SPX_TRY(comm->transport.finish_merge(comm->transport.self, &packet, &alarmed));
    if (alarmed) return spx_comm_answer_alarm(comm);
    memcpy(values, packet.value, (size_t)packet.count * sizeof *values);
    return SPRAX_OK;
}

sprax_status spx_comm_broadcast(const sprax_comm *comm, int root, int64_t bytes, void *values)
{
    if (comm->size == 1) return SPRAX_OK;
    SPX_TRY(spx_comm_check(comm));
    return comm->transport.broadcast(comm->transport.self, root, bytes, values);
}
