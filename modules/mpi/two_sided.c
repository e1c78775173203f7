/* Channels as MPI messages. Each has a tag of its own, so several may be under way at once. */
#include "adapter.h"

#include <stdlib.h>

enum { TAGS = 32767 }; /* every MPI has at least these */

typedef struct {
    int rank, bytes;
    char *at;
    MPI_Request request;
} piece;

typedef struct message_channel {
    struct message_channel *next, **link;
    int tag, receives, count;
    piece pieces[]; /* those that are received come first */
} channel;

/* Returns how many pieces there are, and lists them unless `pieces` is NULL. */
static int cut(int spans, const sprax_span *span, const void *buffer, piece *pieces)
{
    int count = 0;
    for (const sprax_span *s = span; s < span + spans; s++)
        for (int64_t at = 0; at < s->bytes; at += PIECE_BYTES, count++)
            if (pieces)
                pieces[count] = (piece){s->rank, piece_at(s->bytes, at),
                                        (char *)buffer + s->offset + at, MPI_REQUEST_NULL};
    return count;
}

static sprax_status prepare(void *self, const sprax_messages *m, void **made)
{
    adapter *mpi = self;
    const int receives = cut(m->receives, m->receive, NULL, NULL);
    const int count = receives + cut(m->sends, m->send, NULL, NULL);
    channel *c = *made = malloc(sizeof *c + (size_t)count * sizeof(piece));
    if (!c) return spx_core.fail(SPRAX_ERROR_MEMORY, "out of memory");
    *c = (channel){mpi->message_channels, &mpi->message_channels, 0, receives, count};
    cut(m->receives, m->receive, m->incoming, c->pieces);
    cut(m->sends, m->send, m->outgoing, c->pieces + receives);
    if (c->next) c->next->link = &c->next;
    mpi->message_channels = c;
    return SPRAX_OK;
}

static sprax_status connect(void *self, void *own)
{
    adapter *mpi = self;
    mpi->next_tag = mpi->next_tag % TAGS + 1;
    ((channel *)own)->tag = mpi->next_tag;
    return SPRAX_OK;
}

static void close_channel(void *self, void *own)
{
    channel *c = own;
    (void)self;
    *c->link = c->next;
    if (c->next) c->next->link = c->link;
    free(c);
}

static sprax_status start(void *self, void *own)
{
    const adapter *mpi = self;
    channel *c = own;
    piece *p = c->pieces;
    for (; p < c->pieces + c->receives; mpi->received[p++->rank]++)
        MPI_TRY(MPI_Irecv(p->at, p->bytes, MPI_BYTE, p->rank, c->tag, mpi->channels, &p->request));
    for (; p < c->pieces + c->count; mpi->sent[p++->rank]++)
        MPI_TRY(MPI_Isend(p->at, p->bytes, MPI_BYTE, p->rank, c->tag, mpi->channels, &p->request));
    return SPRAX_OK;
}

static sprax_status finish(void *self, void *own, bool *alarmed)
{
    adapter *mpi = self;
    channel *c = own;
    for (int i = 0; i < c->count; i++) TRY(spx_wait_unless_alarmed(mpi, &c->pieces[i].request));
    *alarmed = mpi->alarmed;
    return SPRAX_OK;
}

/* A receive that is already being filled cannot be cancelled, and completes. */
static sprax_status withdraw(const adapter *mpi, piece *p)
{
    MPI_Status outcome;
    int cancelled = 0;
    if (p->request == MPI_REQUEST_NULL) return SPRAX_OK;
    MPI_TRY(MPI_Cancel(&p->request));
    MPI_TRY(MPI_Wait(&p->request, &outcome));
    MPI_TRY(MPI_Test_cancelled(&outcome, &cancelled));
    mpi->received[p->rank] -= cancelled != 0;
    return SPRAX_OK;
}

static sprax_status recover(void *self)
{
    adapter *mpi = self;
    for (channel *c = mpi->message_channels; c; c = c->next)
        for (int i = 0; i < c->receives; i++) TRY(withdraw(mpi, &c->pieces[i]));
    TRY(spx_drain(mpi));
    for (channel *c = mpi->message_channels; c; c = c->next)
        for (int i = c->receives; i < c->count; i++)
            TRY(spx_wait_for_all(1, &c->pieces[i].request));
    return SPRAX_OK;
}

void spx_use_two_sided(sprax_transport *transport)
{
    transport->name = "two-sided";
    transport->prepare_channel = prepare;
    transport->connect_channel = connect;
    transport->start = start;
    transport->finish = finish;
    transport->close_channel = close_channel;
    transport->recover = recover;
}
