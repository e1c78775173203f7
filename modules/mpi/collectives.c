/* The calls that all ranks make together. */
#include "adapter.h"

static sprax_status merge(void *self, sprax_packet *packet)
{
    const adapter *mpi = self;
    return spx_mpi_status(
        MPI_Allreduce(MPI_IN_PLACE, packet, 1, mpi->packet_type, mpi->packet_op, mpi->all));
}

static sprax_status start_merge(void *self, const sprax_packet *packet)
{
    adapter *mpi = self;

    mpi->sum = *packet;
    mpi->sums_started++;
    return spx_mpi_status(MPI_Iallreduce(MPI_IN_PLACE, &mpi->sum, 1, mpi->packet_type,
                                         mpi->packet_op, mpi->sums, &mpi->summing));
}

static sprax_status finish_merge(void *self, sprax_packet *packet, bool *alarmed)
{
    adapter *mpi = self;
    TRY(spx_wait_unless_alarmed(mpi, &mpi->summing));
    *alarmed = mpi->alarmed;
    if (!*alarmed) *packet = mpi->sum;
    return SPRAX_OK;
}

static sprax_status sum(void *self, int count, long double *values)
{
    const adapter *mpi = self;
    return spx_mpi_status(
        MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_LONG_DOUBLE, MPI_SUM, mpi->all));
}

static sprax_status broadcast(void *self, int root, int64_t bytes, void *values)
{
    const adapter *mpi = self;
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_TRY(MPI_Bcast((char *)values + at, piece_at(bytes, at), MPI_BYTE, root, mpi->all));
    return SPRAX_OK;
}

static sprax_status tell_each(void *self, const int64_t *told, int64_t *heard)
{
    const adapter *mpi = self;
    return spx_mpi_status(MPI_Alltoall(told, 1, MPI_INT64_T, heard, 1, MPI_INT64_T, mpi->all));
}

/* A round takes one piece of each message, so that it needs no memory and cannot fail for it. */
static sprax_status deliver(void *self, const sprax_messages *m)
{
    const adapter *mpi = self;
    for (int64_t at = 0;; at += PIECE_BYTES) {
        int count = 0;
        for (const sprax_span *s = m->receive; s < m->receive + m->receives; s++)
            if (at < s->bytes)
                MPI_TRY(MPI_Irecv((char *)m->incoming + s->offset + at, piece_at(s->bytes, at),
                                  MPI_BYTE, s->rank, 0, mpi->all, &mpi->requests[count++]));
        for (const sprax_span *s = m->send; s < m->send + m->sends; s++)
            if (at < s->bytes)
                MPI_TRY(MPI_Isend((const char *)m->outgoing + s->offset + at,
                                  piece_at(s->bytes, at), MPI_BYTE, s->rank, 0, mpi->all,
                                  &mpi->requests[count++]));
        if (count == 0) return SPRAX_OK;
        TRY(spx_wait_for_all(count, mpi->requests));
    }
}

void spx_use_collectives(sprax_transport *transport)
{
    transport->merge = merge;
    transport->start_merge = start_merge;
    transport->finish_merge = finish_merge;
    transport->sum = sum;
    transport->broadcast = broadcast;
    transport->tell_each = tell_each;
    transport->deliver = deliver;
}
