/* Windows for global arrays. Every rank holds a shared lock on all of a window for as long as it
 * lasts, so a read is one get and a wait. (A flush would give up the CPU each time, where ranks
 * share one.) MPI allocates them: only then can ranks on one machine read without waiting for the
 * owner. */
#include "adapter.h"

#include <assert.h>

enum { CACHE_LINE = 64 };

/* MPI's handle is an int or a pointer, and never zero. */
typedef union {
    void *opaque;
    MPI_Win mpi;
} handle;

static_assert(sizeof(MPI_Win) <= sizeof(void *), "a window's handle must fit a pointer");

static sprax_status open_window(void *self, int64_t bytes, void **base, void **window)
{
    const adapter *mpi = self;
    handle made = {NULL};
    const MPI_Aint padded =
        (MPI_Aint)(bytes / CACHE_LINE + 1) * CACHE_LINE; /* ranks' parts may touch */
    if (MPI_Win_allocate(padded, 1, MPI_INFO_NULL, mpi->all, base, &made.mpi) != MPI_SUCCESS)
        return spx_core.fail(SPRAX_ERROR_RANKS, "MPI cannot make a window for a global array. Over "
                                                "TCP, start Open MPI 4 with '--mca osc pt2pt'");
    *window = made.opaque;
    MPI_TRY(MPI_Win_set_errhandler(made.mpi, MPI_ERRORS_RETURN));
    return spx_mpi_status(MPI_Win_lock_all(MPI_MODE_NOCHECK, made.mpi));
}

static sprax_status publish_window(void *self, void *window)
{
    (void)self;
    return spx_mpi_status(MPI_Win_sync((handle){window}.mpi));
}

static sprax_status read_window(void *self, void *window, sprax_span from, void *into)
{
    (void)self;
    MPI_Win w = (handle){window}.mpi;
    for (int64_t at = 0; at < from.bytes; at += PIECE_BYTES) {
        const int bytes = piece_at(from.bytes, at);
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_TRY(MPI_Rget((char *)into + at, bytes, MPI_BYTE, from.rank,
                         (MPI_Aint)(from.offset + at), bytes, MPI_BYTE, w, &request));
        TRY(spx_wait_for_all(1, &request));
    }
    return SPRAX_OK;
}

static void close_window(void *self, void *window)
{
    (void)self;
    handle closed = {window};
    if (spx_mpi_ended()) return;
    MPI_Win_unlock_all(closed.mpi);
    MPI_Win_free(&closed.mpi);
}

void spx_use_windows(sprax_transport *transport)
{
    transport->open_window = open_window;
    transport->publish_window = publish_window;
    transport->read_window = read_window;
    transport->close_window = close_window;
}
