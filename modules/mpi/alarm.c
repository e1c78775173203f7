/* Alarms: how a rank that has failed wakes those that wait for it, and how the messages that were
 * under way are cleared up, so that the communicator can be used again. */
#include "adapter.h"

#include <stdlib.h>

sprax_status spx_listen(adapter *mpi)
{
    mpi->alarmed = mpi->has_alarmed = false;
    return spx_mpi_status(
        MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ALARM_TAG, mpi->channels, &mpi->listening));
}

static void hear(adapter *mpi, const MPI_Status *alarm)
{
    mpi->alarmed = true;
    mpi->received[alarm->MPI_SOURCE]++;
}

sprax_status spx_stop_listening(adapter *mpi)
{
    MPI_Status outcome;
    int cancelled = 0;
    if (mpi->listening == MPI_REQUEST_NULL) return SPRAX_OK;
    MPI_TRY(MPI_Cancel(&mpi->listening));
    MPI_TRY(MPI_Wait(&mpi->listening, &outcome));
    MPI_TRY(MPI_Test_cancelled(&outcome, &cancelled));
    if (!cancelled) hear(mpi, &outcome);
    return SPRAX_OK;
}

sprax_status spx_raise_alarm(void *self)
{
    adapter *mpi = self;
    mpi->has_alarmed = true;
    for (int r = 0; r < mpi->size; r++) {
        mpi->sent[r]++;
        MPI_TRY(MPI_Isend(NULL, 0, MPI_BYTE, r, ALARM_TAG, mpi->channels, &mpi->requests[r]));
    }
    return SPRAX_OK;
}

sprax_status spx_poll_alarm(adapter *mpi)
{
    MPI_Status alarm;
    int has_come = 0;
    if (!mpi->alarmed) MPI_TRY(MPI_Test(&mpi->listening, &has_come, &alarm));
    if (has_come) hear(mpi, &alarm);
    return SPRAX_OK;
}

sprax_status spx_wait_for_all(int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++) MPI_TRY(MPI_Wait(&requests[i], MPI_STATUS_IGNORE));
    return SPRAX_OK;
}

sprax_status spx_wait_unless_alarmed(adapter *mpi, MPI_Request *request)
{
    if (mpi->alarmed || *request == MPI_REQUEST_NULL) return SPRAX_OK;
    MPI_Request either[] = {*request, mpi->listening};
    MPI_Status outcome;
    int which = 0;
    const int code = MPI_Waitany(2, either, &which, &outcome);
    *request = either[0];
    mpi->listening = either[1];
    if (code == MPI_SUCCESS && which == 1) hear(mpi, &outcome);
    return spx_mpi_status(code);
}

static sprax_status discard_message(const adapter *mpi, int rank)
{
    MPI_Status found;
    int bytes = 0;
    MPI_TRY(MPI_Probe(rank, MPI_ANY_TAG, mpi->channels, &found));
    MPI_TRY(MPI_Get_count(&found, MPI_BYTE, &bytes));
    void *room = malloc((size_t)bytes + 1); /* with none, the message is cut off: an error to MPI */
    const int code = MPI_Recv(room, room ? bytes : 0, MPI_BYTE, rank, found.MPI_TAG, mpi->channels,
                              MPI_STATUS_IGNORE);
    const sprax_status status = room ? spx_mpi_status(code) : SPRAX_OK;
    free(room);
    return status;
}

/* A collective call cannot be cancelled, so ranks that had not begun the last sum begin it now. */
static sprax_status end_sums(adapter *mpi)
{
    int64_t most = mpi->sums_started;
    MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT64_T, MPI_MAX, mpi->all));
    MPI_TRY(MPI_Wait(&mpi->summing, MPI_STATUS_IGNORE));
    for (; mpi->sums_started < most; mpi->sums_started++) {
        mpi->sum = (sprax_packet){.failed = mpi->rank};
        MPI_TRY(MPI_Iallreduce(MPI_IN_PLACE, &mpi->sum, 1, mpi->packet_type, mpi->packet_op,
                               mpi->sums, &mpi->summing));
        MPI_TRY(MPI_Wait(&mpi->summing, MPI_STATUS_IGNORE));
    }
    return SPRAX_OK;
}

sprax_status spx_drain(adapter *mpi)
{
    TRY(spx_stop_listening(mpi));
    TRY(end_sums(mpi));
    MPI_TRY(MPI_Alltoall(mpi->sent, 1, MPI_INT64_T, mpi->expected, 1, MPI_INT64_T, mpi->all));
    for (int r = 0; r < mpi->size; r++)
        for (; mpi->received[r] < mpi->expected[r]; mpi->received[r]++)
            TRY(discard_message(mpi, r));
    if (mpi->has_alarmed) TRY(spx_wait_for_all(mpi->size, mpi->requests));
    MPI_TRY(MPI_Barrier(mpi->all));
    return spx_listen(mpi);
}
