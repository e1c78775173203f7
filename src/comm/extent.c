#include "comm/distribution.h"

spx_extent spx_extent_serial(int64_t n)
{
    return (spx_extent){sprax_comm_self(), n, n, NULL};
}

spx_extent spx_extent_of(const sprax_distribution *d)
{
    const bool shared = d->comm->size > 1 && d->kind != SPX_REPLICATED;
    return (spx_extent){shared ? d->comm : sprax_comm_self(), d->global, d->local, d};
}

/* 0 stands for all the indices in their order, however that is said. */
static uint64_t signature_of(spx_extent extent)
{
    return extent.map ? extent.map->signature : 0;
}

bool spx_extents_match(spx_extent a, spx_extent b)
{
    return a.global == b.global && a.comm == b.comm && signature_of(a) == signature_of(b);
}
