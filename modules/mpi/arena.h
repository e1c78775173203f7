/* Window memory for one-sided channels. Making or freeing a window is collective, but a channel
 * closes whenever its rank likes: so a few large windows last as long as the communicator, and
 * channels rent blocks of them. */
#ifndef SPX_MPI_ARENA_H
#define SPX_MPI_ARENA_H

#include "adapter.h"

enum { MOST_ARENAS = 48 }; /* each adds at least half to what a rank holds */

typedef struct block {
    struct block *next; /* in its arena, by offset */
    int arena;
    int64_t offset, bytes; /* no bytes: not rented */
} block;

typedef struct {
    MPI_Win window;
    char *base;
    int64_t bytes;
    block *blocks;
} arena;

typedef struct arenas {
    int count;
    arena arena[MOST_ARENAS];
} arenas;

/* Collective. The first also shows whether this MPI has windows here. */
sprax_status spx_open_arenas(adapter *mpi);
sprax_status spx_rent(const adapter *mpi, int64_t bytes, block *b);

void spx_give_back(const adapter *mpi, block *b);

#endif
