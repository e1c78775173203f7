/* Distributions given by a rule, and what all distributions can be asked (Brandes and others 2017,
 * section 2.4). index_set.c has those given by a list. */
#include "comm/index_set.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/search.h"
#include "base/status.h"

#include <inttypes.h>

sprax_distribution *sprax_distribution_retain(const sprax_distribution *d)
{
    sprax_distribution *shared = (sprax_distribution *)d;
    if (shared) shared->references++;
    return shared;
}

void sprax_distribution_destroy(sprax_distribution **handle)
{
    if (!handle || !*handle) return;
    sprax_distribution *d = *handle;
    *handle = NULL;
    if (--d->references > 0) return;
    sprax_comm_destroy(&d->comm);
    spx_free(d->first);
    spx_free(d->index);
    spx_free(d->ascending);
    spx_free(d->directory);
    spx_free(d);
}

int64_t spx_block_length(int64_t n, int ranks)
{
    return spx_max(n / ranks + (n % ranks > 0), 1);
}

sprax_status spx_distribution_start(const sprax_comm *comm, spx_distribution_kind kind,
                                    int64_t count, sprax_distribution **d)
{
    if (count < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the number of indices is negative");
    if (count > SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "a rank would hold %" PRId64 " indices, past the limit of %" PRId64,
                          count, SPRAX_MAX_DIMENSION);
    sprax_distribution *made = *d = spx_alloc(1, sizeof *made);
    if (!made) return SPRAX_ERROR_MEMORY;
    *made = (sprax_distribution){kind, spx_comm_retain(comm), .local = count, .references = 1};
    made->first = spx_alloc(comm->size + 1, sizeof *made->first);
    if (!made->first) return SPRAX_ERROR_MEMORY;

    spx_parcels counts;
    SPX_TRY(spx_comm_gather(comm, SPX_EVERY_RANK, sizeof count, 1, &count, &counts));
    made->first[0] = 0;
    for (int r = 0; r < comm->size; r++) {
        made->first[r + 1] = made->first[r] + ((const int64_t *)counts.items)[r];
        made->signature = spx_scramble(made->signature ^ (uint64_t)made->first[r + 1]);
    }
    spx_parcels_free(&counts);
    made->global = kind == SPX_REPLICATED ? count : made->first[comm->size];
    if (comm->size == 1 || kind == SPX_REPLICATED) made->signature = 0;
    return SPRAX_OK;
}

sprax_status spx_distribution_finish(const sprax_comm *comm, sprax_status status,
                                     sprax_distribution *made, sprax_distribution **d)
{
    status = spx_collective_end(comm, d ? status : spx_fail_null("d"));
    if (status != SPRAX_OK) sprax_distribution_destroy(&made);
    if (d) *d = made;
    return status;
}

static sprax_status check_rule(const sprax_comm *comm, int64_t n, int64_t chunk)
{
    if (n < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the number of indices is negative");
    if (chunk < 1) return sprax_fail(SPRAX_ERROR_INPUT, "the chunk must be at least 1");
    int64_t most[] = {n, -n, chunk, -chunk};
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_MAX, 4, most));
    if (most[0] == -most[1] && most[2] == -most[3]) return SPRAX_OK;
    const int which = most[0] == -most[1] ? 2 : 0;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "the ranks disagree on the distribution's %s: from %" PRId64 " to %" PRId64,
                      which ? "chunk" : "size", -most[which + 1], most[which]);
}

/* Blocks are the chunks that go round once. */
static sprax_status deal(const sprax_comm *comm, int64_t n, int64_t chunk, sprax_distribution **d)
{
    const int64_t whole = n / chunk, last = whole % comm->size;
    const int64_t count =
        (whole / comm->size + (comm->rank < last)) * chunk + (comm->rank == last ? n % chunk : 0);
    const bool once = comm->size == 1 || chunk >= spx_block_length(n, comm->size);
    SPX_TRY(spx_distribution_start(comm, once ? SPX_BLOCK : SPX_CYCLIC, count, d));
    (*d)->chunk = chunk;
    if (!once) (*d)->signature = spx_scramble((*d)->signature ^ (uint64_t)chunk);
    return SPRAX_OK;
}

static sprax_status by_rule(const sprax_comm *comm, spx_distribution_kind kind, int64_t n,
                            int64_t chunk, sprax_distribution **d)
{
    if (d) *d = NULL;
    if (!comm) return spx_fail_null("comm");
    spx_collective_begin(comm);
    sprax_distribution *made = NULL;
    sprax_status status = kind == SPX_GENERAL_BLOCK ? SPRAX_OK : check_rule(comm, n, chunk);
    if (status == SPRAX_OK && kind == SPX_BLOCK) chunk = spx_block_length(n, comm->size);
    if (status == SPRAX_OK)
        status = kind == SPX_BLOCK || kind == SPX_CYCLIC
                     ? deal(comm, n, chunk, &made)
                     : spx_distribution_start(comm, kind, n, &made);
    return spx_distribution_finish(comm, status, made, d);
}

sprax_status sprax_distribution_block(const sprax_comm *comm, int64_t n, sprax_distribution **d)
{
    return by_rule(comm, SPX_BLOCK, n, 1, d);
}

sprax_status sprax_distribution_cyclic(const sprax_comm *comm, int64_t n, int64_t chunk,
                                       sprax_distribution **d)
{
    return by_rule(comm, SPX_CYCLIC, n, chunk, d);
}

sprax_status sprax_distribution_sized(const sprax_comm *comm, int64_t count, sprax_distribution **d)
{
    return by_rule(comm, SPX_GENERAL_BLOCK, count, 1, d);
}

sprax_status sprax_distribution_replicated(const sprax_comm *comm, int64_t n,
                                           sprax_distribution **d)
{
    return by_rule(comm, SPX_REPLICATED, n, 1, d);
}

const sprax_comm *sprax_distribution_comm(const sprax_distribution *d)
{
    return d->comm;
}

int64_t sprax_distribution_size(const sprax_distribution *d)
{
    return d->global;
}

int64_t sprax_distribution_owned(const sprax_distribution *d)
{
    return d->local;
}

const char *sprax_distribution_kind(const sprax_distribution *d)
{
    static const char *const names[] = {"block", "general block", "cyclic", "index set",
                                        "replicated"};
    return d->kind == SPX_CYCLIC && d->chunk > 1 ? "block-cyclic" : names[d->kind];
}

int spx_place_owner(const sprax_distribution *d, int64_t place)
{
    return (int)spx_range_holding(d->first, d->comm->size, place);
}

static int64_t place_by_rule(const sprax_distribution *d, int64_t index)
{
    if (d->kind == SPX_REPLICATED) return d->first[d->comm->rank] + index;
    if (d->kind != SPX_CYCLIC) return index;
    const int64_t chunk = index / d->chunk, ranks = d->comm->size;
    return d->first[chunk % ranks] + chunk / ranks * d->chunk + index % d->chunk;
}

static int64_t index_by_rule(const sprax_distribution *d, int rank, int64_t local)
{
    if (d->kind == SPX_REPLICATED) return local;
    if (d->kind != SPX_CYCLIC) return d->first[rank] + local;
    return (local / d->chunk * d->comm->size + rank) * d->chunk + local % d->chunk;
}

int64_t sprax_distribution_to_global(const sprax_distribution *d, int64_t local)
{
    if (local < 0 || local >= d->local) return -1;
    return d->index ? d->index[local] : index_by_rule(d, d->comm->rank, local);
}

int64_t sprax_distribution_to_local(const sprax_distribution *d, int64_t global)
{
    if (global < 0 || global >= d->global) return -1;
    if (d->index) return spx_index_set_find(d, global);
    const int64_t local = place_by_rule(d, global) - d->first[d->comm->rank];
    return local >= 0 && local < d->local ? local : -1;
}

sprax_status spx_indices_check(int64_t n, int64_t count, const int64_t *indices)
{
    if (count < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the number of indices is negative");
    if (!indices && count > 0) return spx_fail_null("indices");
    for (int64_t k = 0; k < count; k++)
        if (indices[k] < 0 || indices[k] >= n)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "the index %" PRId64 " is not among the %" PRId64
                              " of the distribution, which count from 0",
                              indices[k], n);
    return SPRAX_OK;
}

sprax_status spx_distribution_places(const sprax_distribution *d, int64_t count,
                                     const int64_t *indices, int64_t *places)
{
    SPX_TRY(spx_indices_check(d->global, count, indices));
    if (d->index) return spx_index_set_places(d, count, indices, places);
    for (int64_t k = 0; k < count; k++) places[k] = place_by_rule(d, indices[k]);
    return SPRAX_OK;
}

sprax_status spx_distribution_indices(const sprax_distribution *d, int64_t count,
                                      const int64_t *places, int64_t *indices)
{
    if (d->index) return spx_index_set_indices(d, count, places, indices);
    for (int64_t k = 0; k < count; k++) {
        const int rank = spx_distribution_is_consecutive(d) ? 0 : spx_place_owner(d, places[k]);
        indices[k] = index_by_rule(d, rank, places[k] - d->first[rank]);
    }
    return SPRAX_OK;
}

static sprax_status find_owners(const sprax_distribution *d, int64_t count, const int64_t *indices,
                                int *owner)
{
    if (!owner && count > 0) return spx_fail_null("owner");
    int64_t *places = spx_alloc(spx_max(count, 0), sizeof *places);
    if (!places) return SPRAX_ERROR_MEMORY;
    const sprax_status status = spx_distribution_places(d, count, indices, places);
    for (int64_t k = 0; k < count && status == SPRAX_OK; k++)
        owner[k] = spx_place_owner(d, places[k]);
    spx_free(places);
    return status;
}

sprax_status sprax_distribution_owners(const sprax_distribution *d, int64_t count,
                                       const int64_t *indices, int *owner)
{
    if (!d) return spx_fail_null("d");
    spx_collective_begin(d->comm);
    return spx_collective_end(d->comm, find_owners(d, count, indices, owner));
}
