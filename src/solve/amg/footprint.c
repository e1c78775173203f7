#include "solve/amg/footprint.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "linalg/ranks/border_kernels.h"

#include <string.h>

/* The aggregates that this rank is to hold. Neighbouring ranks merge into `wanted` groups of about
 * equal size, each held by its first rank; so every aggregate keeps its place. */
static int64_t gathered_share(const sprax_distribution *formed, int64_t wanted)
{
    const sprax_comm *comm = formed->comm;
    const int64_t *first = formed->first;
    int64_t share = 0, group = -1;
    int holder = -1;
    if (wanted >= spx_distribution_active_ranks(formed)) return formed->local;
    for (int r = 0; r < comm->size; r++) {
        if (first[r + 1] == first[r]) continue;
        const double middle = (double)(first[r] + first[r + 1]) / 2 / (double)formed->global;
        const int64_t own_group = (int64_t)(middle * (double)wanted);
        if (own_group != group) holder = r;
        group = own_group;
        if (holder == comm->rank) share += first[r + 1] - first[r];
    }
    return share;
}

/* `place` has room for the nodes, the ghosts and one more. It receives the aggregates reached. */
static sprax_status label_nodes(const spx_exchange *ghosts, int64_t *place,
                                spx_aggregates *aggregates)
{
    const int64_t own = ghosts->owners->local, all = own + ghosts->ghosts;
    int64_t count = all + 1;
    spx_free(aggregates->label);
    aggregates->label = spx_alloc(count, sizeof *aggregates->label);
    if (!aggregates->label) return SPRAX_ERROR_MEMORY;
    memcpy(place, aggregates->place, (size_t)own * sizeof *place);
    SPX_TRY(spx_append_ghosts(ghosts, sizeof *place, place));
    place[all] = -1; /* so that the first slot is always that of no aggregate */
    SPX_TRY(spx_places_compact(&count, place, aggregates->label));
    for (int64_t i = 0; i < all; i++) aggregates->label[i]--;
    aggregates->count = count - 1;
    memmove(place, place + 1, (size_t)aggregates->count * sizeof *place);
    return SPRAX_OK;
}

static sprax_status plan(const spx_aggregates *aggregates, const int64_t *reached, int modes,
                         int64_t rank_rows, spx_footprint *footprint)
{
    const sprax_distribution *formed = aggregates->formed;
    const int64_t rows = formed->global * modes, count = aggregates->count * modes;
    const int64_t wanted = rows <= SPX_MOST_DENSE ? 1 : spx_max(1, rows / rank_rows);
    footprint->place = spx_alloc(count, sizeof *footprint->place);
    if (!footprint->place) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count; k++)
        footprint->place[k] = reached[k / modes] * modes + k % modes;
    sprax_distribution *coarse = NULL;
    SPX_TRY(
        sprax_distribution_sized(formed->comm, gathered_share(formed, wanted) * modes, &coarse));
    const sprax_status status =
        spx_exchange_create(coarse, count, footprint->place, &footprint->exchange);
    sprax_distribution_destroy(&coarse);
    return status;
}

sprax_status spx_footprint_create(const spx_wide_rows *wide, int modes, int64_t rank_rows,
                                  spx_aggregates *aggregates, spx_footprint *footprint)
{
    spx_footprint_free(footprint);
    if (!wide->by_node) return SPRAX_OK;
    int64_t *reached = spx_alloc(wide->a.cols / aggregates->size + 1, sizeof *reached);
    sprax_status status =
        reached ? label_nodes(wide->by_node, reached, aggregates) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = plan(aggregates, reached, modes, rank_rows, footprint);
    spx_free(reached);
    return status;
}

void spx_footprint_free(spx_footprint *footprint)
{
    spx_exchange_destroy(&footprint->exchange);
    spx_free(footprint->place);
    sprax_vector_destroy(&footprint->values);
    footprint->place = NULL;
}

static sprax_status send(const spx_footprint *footprint, spx_direction way, const sprax_vector *x,
                         const void **arrived)
{
    const size_t size = sprax_type_size(x->type);
    spx_accesses open = {0};
    const void *values = spx_open(&open, x, SPRAX_READ);
    if (open.status == SPRAX_OK)
        open.status = spx_exchange_start(footprint->exchange, way, size, values);
    if (open.status == SPRAX_OK)
        open.status = spx_exchange_finish(footprint->exchange, way, size, arrived);
    return spx_close(&open);
}

sprax_status spx_footprint_fetch(const spx_footprint *footprint, const sprax_vector *coarse)
{
    const void *arrived = NULL;
    SPX_TRY(send(footprint, SPX_FORWARD, coarse, &arrived));
    spx_accesses open = {0};
    void *values = spx_open(&open, footprint->values, SPRAX_WRITE_ONLY);
    if (open.status == SPRAX_OK)
        spx_parallel_copy(values, arrived,
                          (size_t)footprint->exchange->ghosts * sprax_type_size(coarse->type));
    return spx_close(&open);
}

sprax_status spx_footprint_add_up(const spx_footprint *footprint, sprax_vector *coarse)
{
    const spx_border_kernels *kernels = spx_kernels(&spx_border_group, coarse->type);
    const void *arrived = NULL;
    SPX_TRY(send(footprint, SPX_BACKWARD, footprint->values, &arrived));
    spx_accesses open = {0};
    void *sum = spx_open(&open, coarse, SPRAX_WRITE_ONLY);
    if (open.status == SPRAX_OK) {
        spx_parallel_clear(sum, (size_t)coarse->rows.local * sprax_type_size(coarse->type));
        kernels->add_at(0, footprint->exchange->sends, footprint->exchange->sent, arrived, 0, sum);
    }
    return spx_close(&open);
}
