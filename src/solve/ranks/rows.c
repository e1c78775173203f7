#include "solve/ranks/rows.h"
#include "base/status.h"
#include "linalg/ranks/border_kernels.h"

int spx_fullest_rank(spx_extent extent)
{
    int fullest = 0;
    for (int r = 1; r < extent.comm->size; r++) {
        const int64_t *first = extent.map->first;
        if (first[r + 1] - first[r] > first[fullest + 1] - first[fullest]) fullest = r;
    }
    return fullest;
}

sprax_status spx_vector_onto(const sprax_vector *x, spx_extent rows, sprax_vector **y)
{
    return spx_extents_match(x->rows, rows) ? sprax_vector_clone(x, y)
                                            : sprax_vector_redistribute(x, rows.map, y);
}

sprax_status spx_add_to_owners(spx_exchange *plan, sprax_type type, const void *ghosts, void *owned)
{
    const spx_border_kernels *kernels = spx_kernels(&spx_border_group, type);
    const void *arrived = NULL;
    SPX_TRY(spx_exchange_start(plan, SPX_BACKWARD, sprax_type_size(type), ghosts));
    SPX_TRY(spx_exchange_finish(plan, SPX_BACKWARD, sprax_type_size(type), &arrived));
    kernels->add_at(0, plan->sends, plan->sent, arrived, 0, owned);
    return SPRAX_OK;
}
