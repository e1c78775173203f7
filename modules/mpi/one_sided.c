/* Channels as put-and-notify on MPI windows, the role that GPI-2 has in LAMA (Brandes and others
 * 2017, section 2.5). A sender puts its data into one of two slots of the receiver's window, then
 * raises a counter there. The receiver copies the slot out and raises a counter of the sender's, so
 * that a sender never runs more than two rounds ahead. No message is matched. */
#include "arena.h"

#include <stdlib.h>
#include <string.h>

enum { SLOTS = 2, LINE = 64 };

/* A counter, followed on a receiving rank by the slots. */
typedef struct {
    int64_t arena, offset;
} address;

typedef struct {
    address own, peer;
    int64_t done; /* rounds */
} peer_link;

typedef struct {
    block block; /* first, so that an arena's blocks lead to their channels */
    const sprax_messages *messages;
    int64_t round;
    peer_link links[]; /* the receives, then the sends */
} channel;

static int link_count(const channel *c)
{
    return c->messages->receives + c->messages->sends;
}

static const sprax_span *span_of(const channel *c, int link)
{
    const sprax_messages *m = c->messages;
    return link < m->receives ? &m->receive[link] : &m->send[link - m->receives];
}

static int64_t slot_offset(const sprax_span *span, int64_t slot)
{
    return LINE + slot * ((span->bytes + LINE - 1) / LINE * LINE);
}

static MPI_Win window_of(const adapter *mpi, address at)
{
    return mpi->arenas->arena[at.arena].window;
}

static sprax_status set_counter(const adapter *mpi, int rank, address at, int64_t value)
{
    MPI_TRY(MPI_Accumulate(&value, 1, MPI_INT64_T, rank, (MPI_Aint)at.offset, 1, MPI_INT64_T,
                           MPI_REPLACE, window_of(mpi, at)));
    return spx_mpi_status(MPI_Win_flush(rank, window_of(mpi, at)));
}

static sprax_status read_counter(const adapter *mpi, address at, int64_t *value)
{
    const int64_t unused = 0;
    MPI_TRY(MPI_Fetch_and_op(&unused, value, MPI_INT64_T, mpi->rank, (MPI_Aint)at.offset, MPI_NO_OP,
                             window_of(mpi, at)));
    return spx_mpi_status(MPI_Win_flush(mpi->rank, window_of(mpi, at)));
}

static sprax_status prepare(void *self, const sprax_messages *m, void **made)
{
    (void)self;
    channel *c = *made =
        calloc(1, sizeof *c + (size_t)(m->receives + m->sends) * sizeof(peer_link));
    if (!c) return spx_core.fail(SPRAX_ERROR_MEMORY, "out of memory");
    c->messages = m;
    return SPRAX_OK;
}

static sprax_status reset(const adapter *mpi, channel *c)
{
    c->round = 0;
    for (int i = 0; i < link_count(c); i++) {
        c->links[i].done = 0;
        TRY(set_counter(mpi, mpi->rank, c->links[i].own, 0));
    }
    return SPRAX_OK;
}

/* Each end of a link tells the other its address, tagged by the teller's role. */
static sprax_status swap_addresses(const adapter *mpi, channel *c)
{
    const int links = link_count(c), receives = c->messages->receives;
    for (int i = 0; i < links; i++)
        MPI_TRY(MPI_Isend(&c->links[i].own, 2, MPI_INT64_T, span_of(c, i)->rank, i < receives,
                          mpi->all, &mpi->requests[i]));
    for (int i = 0; i < links; i++)
        MPI_TRY(MPI_Recv(&c->links[i].peer, 2, MPI_INT64_T, span_of(c, i)->rank, i >= receives,
                         mpi->all, MPI_STATUS_IGNORE));
    return spx_wait_for_all(links, mpi->requests);
}

static sprax_status connect(void *self, void *own)
{
    const adapter *mpi = self;
    channel *c = own;
    int64_t bytes = 0;
    for (int i = 0; i < link_count(c); i++) {
        c->links[i].own.offset = bytes;
        bytes += i < c->messages->receives ? slot_offset(span_of(c, i), SLOTS) : LINE;
    }
    TRY(spx_rent(mpi, bytes, &c->block));
    for (int i = 0; i < link_count(c); i++)
        c->links[i].own = (address){c->block.arena, c->block.offset + c->links[i].own.offset};
    TRY(reset(mpi, c));
    return swap_addresses(mpi, c);
}

static void close_channel(void *self, void *own)
{
    spx_give_back(self, own);
    free(own);
}

static sprax_status put(const adapter *mpi, const channel *c, int i)
{
    const sprax_span *span = span_of(c, i);
    const address to = c->links[i].peer;
    const char *data = (const char *)c->messages->outgoing + span->offset;
    const int64_t slot = to.offset + slot_offset(span, c->round % SLOTS);
    for (int64_t at = 0; at < span->bytes; at += PIECE_BYTES) {
        const int bytes = piece_at(span->bytes, at);
        MPI_TRY(MPI_Put(data + at, bytes, MPI_BYTE, span->rank, (MPI_Aint)(slot + at), bytes,
                        MPI_BYTE, window_of(mpi, to)));
    }
    return spx_mpi_status(MPI_Win_flush(span->rank, window_of(mpi, to)));
}

static sprax_status take(const adapter *mpi, const channel *c, int i)
{
    const sprax_span *span = span_of(c, i);
    const address from = c->links[i].own;
    MPI_TRY(MPI_Win_sync(window_of(mpi, from)));
    memcpy((char *)c->messages->incoming + span->offset,
           mpi->arenas->arena[from.arena].base + from.offset + slot_offset(span, c->round % SLOTS),
           (size_t)span->bytes);
    return SPRAX_OK;
}

/* Moves along the links from `first` on that can be, and says whether any must wait. */
static sprax_status advance(const adapter *mpi, channel *c, int first, bool *waiting)
{
    *waiting = false;
    for (int i = link_count(c) - 1; i >= first; i--) {
        peer_link *link = &c->links[i];
        const bool sends = i >= c->messages->receives;
        int64_t counter = 0;
        if (link->done == c->round) continue;
        TRY(read_counter(mpi, link->own, &counter));
        if (counter < c->round - (sends ? SLOTS : 0)) {
            *waiting = true;
            continue;
        }
        TRY(sends ? put(mpi, c, i) : take(mpi, c, i));
        TRY(set_counter(mpi, span_of(c, i)->rank, link->peer, c->round));
        link->done = c->round;
    }
    return SPRAX_OK;
}

static sprax_status start(void *self, void *own)
{
    channel *c = own;
    bool waiting = false;
    c->round++;
    return advance(self, c, c->messages->receives, &waiting);
}

static sprax_status finish(void *self, void *own, bool *alarmed)
{
    adapter *mpi = self;
    for (bool waiting = true; waiting && !mpi->alarmed;) {
        TRY(advance(mpi, own, 0, &waiting));
        if (waiting) TRY(spx_poll_alarm(mpi));
    }
    *alarmed = mpi->alarmed;
    return SPRAX_OK;
}

/* Every put was flushed, so once all ranks are here the windows are still. */
static sprax_status recover(void *self)
{
    adapter *mpi = self;
    for (int i = 0; i < mpi->arenas->count; i++)
        for (block *b = mpi->arenas->arena[i].blocks; b; b = b->next) TRY(reset(mpi, (channel *)b));
    return spx_drain(mpi);
}

sprax_status spx_use_one_sided(sprax_transport *transport)
{
    transport->name = "one-sided";
    transport->reaches_device = false;
    transport->prepare_channel = prepare;
    transport->connect_channel = connect;
    transport->start = start;
    transport->finish = finish;
    transport->close_channel = close_channel;
    transport->recover = recover;
    return spx_open_arenas(transport->self);
}
