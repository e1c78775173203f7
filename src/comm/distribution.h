/* Distributions as the library sees them.
 *
 * Whatever the caller's global indices, each index also has a *place*: its position when the ranks'
 * indices are laid end to end. Algorithms work in places, where owners are found by bisection. */
#ifndef SPX_COMM_DISTRIBUTION_H
#define SPX_COMM_DISTRIBUTION_H

#include "comm/comm.h"

typedef enum {
    SPX_BLOCK,
    SPX_GENERAL_BLOCK, /* in these two, an index is its place */
    SPX_CYCLIC,
    SPX_INDEX_SET,
    SPX_REPLICATED
} spx_distribution_kind;

struct sprax_distribution {
    spx_distribution_kind kind;
    sprax_comm *comm;
    int64_t global, local;
    int64_t *first; /* the place of each rank's first index, and then their end */
    int64_t chunk;  /* of a cyclic one */
    /* Of an index set: its indices; their local positions in ascending order of index, or NULL
     * where they ascend; and the places of this rank's block of all indices. */
    int64_t *index;
    int32_t *ascending;
    int64_t *directory;
    uint64_t signature; /* the same on all ranks, and for equal distributions */
    int _Atomic references;
};

static inline bool spx_distribution_is_consecutive(const sprax_distribution *d)
{
    return d->kind == SPX_BLOCK || d->kind == SPX_GENERAL_BLOCK;
}

/* The places of global indices, which are checked. They may overwrite the indices. Collective. A
 * replicated index has its place on this rank. */
sprax_status spx_distribution_places(const sprax_distribution *d, int64_t count,
                                     const int64_t *indices, int64_t *places);

/* The reverse. Collective. */
sprax_status spx_distribution_indices(const sprax_distribution *d, int64_t count,
                                      const int64_t *places, int64_t *indices);

/* What the `distribution` option names. Collective. */
sprax_status spx_distribution_by_option(const sprax_comm *comm, int64_t n,
                                        const sprax_options *options, sprax_distribution **d);

/* ceil(n / ranks), and at least 1. */
int64_t spx_block_length(int64_t n, int ranks);

/* Refuses an index outside [0, n). */
sprax_status spx_indices_check(int64_t n, int64_t count, const int64_t *indices);

int spx_place_owner(const sprax_distribution *d, int64_t place);

/* The ranks that own any index. */
static inline int spx_distribution_active_ranks(const sprax_distribution *d)
{
    int active = 0;
    for (int r = 0; r < d->comm->size; r++) active += d->first[r + 1] > d->first[r];
    return active;
}

/* The length of a vector, or one side of a matrix. Sums over it pass through `comm`, which is
 * sprax_comm_self unless each index has one owner among several ranks. */
typedef struct {
    const sprax_comm *comm;
    int64_t global, local;
    const sprax_distribution *map; /* NULL on one process; a vector or matrix holds a reference */
} spx_extent;

spx_extent spx_extent_serial(int64_t n);
spx_extent spx_extent_of(const sprax_distribution *d);

static inline bool spx_extent_is_shared(spx_extent extent)
{
    return extent.comm->size > 1;
}

/* The place of this rank's first index. */
static inline int64_t spx_extent_first(spx_extent extent)
{
    return spx_extent_is_shared(extent) ? extent.map->first[extent.comm->rank] : 0;
}

/* Whether each rank has the same indices in the same order. The answer is the same on all. */
bool spx_extents_match(spx_extent a, spx_extent b);

/* Whether this process has all the indices, in their own order. */
static inline bool spx_extent_is_whole(spx_extent extent)
{
    return spx_extents_match(extent, spx_extent_serial(extent.global));
}

static inline int64_t spx_global_index(spx_extent extent, int64_t local)
{
    return extent.map ? sprax_distribution_to_global(extent.map, local) : local;
}

#endif
