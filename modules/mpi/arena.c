#include "arena.h"

#include <stdlib.h>

enum { LEAST_BYTES = 1 << 16, ALIGNMENT = 64 };

static sprax_status add_arena(const adapter *mpi, int64_t bytes)
{
    arenas *all = mpi->arenas;
    if (all->count == MOST_ARENAS)
        return spx_core.fail(SPRAX_ERROR_MEMORY, "out of memory for one-sided windows");
    arena *a = &all->arena[all->count];
    a->bytes = bytes;
    TRY(spx_window_allocate(mpi, bytes, "the one-sided transport", &a->base, &a->window));
    all->count++;
    return SPRAX_OK;
}

sprax_status spx_open_arenas(adapter *mpi)
{
    mpi->arenas = calloc(1, sizeof *mpi->arenas);
    if (!mpi->arenas) return spx_core.fail(SPRAX_ERROR_MEMORY, "out of memory");
    return mpi->size > 1 ? add_arena(mpi, LEAST_BYTES) : SPRAX_OK;
}

void spx_free_arenas(adapter *mpi)
{
    for (int i = 0; mpi->arenas && i < mpi->arenas->count; i++)
        spx_window_free(mpi->arenas->arena[i].window);
    free(mpi->arenas);
}

/* Takes the first gap that is large enough. */
static bool fit(arenas *all, int64_t bytes, block *b)
{
    for (int i = 0; i < all->count; i++) {
        int64_t offset = 0;
        block **link = &all->arena[i].blocks;
        for (; *link && (*link)->offset - offset < bytes; link = &(*link)->next)
            offset = (*link)->offset + (*link)->bytes;
        if (offset + bytes > all->arena[i].bytes) continue;
        *b = (block){*link, i, offset, bytes};
        *link = b;
        return true;
    }
    return false;
}

sprax_status spx_rent(const adapter *mpi, int64_t bytes, block *b)
{
    arenas *all = mpi->arenas;
    bytes = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    const bool fits = fit(all, bytes, b);
    int any_lacks = !fits;
    MPI_TRY(MPI_Allreduce(MPI_IN_PLACE, &any_lacks, 1, MPI_INT, MPI_MAX, mpi->all));
    if (!any_lacks) return SPRAX_OK;
    int64_t held = 0;
    for (int i = 0; i < all->count; i++) held += all->arena[i].bytes;
    TRY(add_arena(mpi, fits ? held / 2 / ALIGNMENT * ALIGNMENT : held + 2 * bytes));
    if (!fits) fit(all, bytes, b);
    return SPRAX_OK;
}

void spx_give_back(const adapter *mpi, block *b)
{
    if (b->bytes == 0) return;
    block **link = &mpi->arenas->arena[b->arena].blocks;
    while (*link != b) link = &(*link)->next;
    *link = b->next;
}
