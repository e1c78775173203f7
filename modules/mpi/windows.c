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

/* Open MPI 4 names the memory of an ordinary window by a number that disjoint communicators may
 * share, and their windows then overwrite each other. Its shared windows have names of their own.
 * They are refused, on all ranks alike, where the user has chosen a component that lacks them. */
static int allocate(const adapter *mpi, MPI_Aint bytes, void *base, MPI_Win *window)
{
    if (mpi->on_one_node &&
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, mpi->all, base, window) == MPI_SUCCESS)
        return MPI_SUCCESS;
    return MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, mpi->all, base, window);
}

sprax_status spx_window_allocate(const adapter *mpi, int64_t bytes, const char *purpose, void *base,
                                 MPI_Win *window)
{
    if (allocate(mpi, (MPI_Aint)bytes, base, window) != MPI_SUCCESS)
        return spx_core.fail(
            SPRAX_ERROR_RANKS,
            "MPI cannot make a window for %s. Over TCP, start Open MPI 4 with '--mca osc pt2pt'",
            purpose);
    MPI_TRY(MPI_Win_set_errhandler(*window, MPI_ERRORS_RETURN));
    return spx_mpi_status(MPI_Win_lock_all(MPI_MODE_NOCHECK, *window));
}

void spx_window_free(MPI_Win window)
{
    if (spx_mpi_ended()) return;
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static sprax_status open_window(void *self, int64_t bytes, void **base, void **window)
{
    handle made = {NULL};
    const int64_t padded = (bytes / CACHE_LINE + 1) * CACHE_LINE; /* ranks' parts may touch */
    TRY(spx_window_allocate(self, padded, "a global array", base, &made.mpi));
    *window = made.opaque;
    return SPRAX_OK;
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
    spx_window_free((handle){window}.mpi);
}

void spx_use_windows(sprax_transport *transport)
{
    transport->open_window = open_window;
    transport->publish_window = publish_window;
    transport->read_window = read_window;
    transport->close_window = close_window;
}
