/* Distributions that list each rank's indices. No rank knows them all: each keeps a directory of
 * where one block of the indices lives, and answers the others' questions from it. */
#include "comm/index_set.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/exchange.h"
#include "comm/spans.h"

#include <inttypes.h>

typedef struct {
    int64_t index, place;
} listing;

int64_t spx_index_set_find(const sprax_distribution *d, int64_t global)
{
    int64_t low = 0, high = d->local;
    while (low < high) {
        const int64_t middle = (low + high) / 2;
        const int64_t local = d->ascending ? d->ascending[middle] : middle;
        if (d->index[local] == global) return local;
        if (d->index[local] < global)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

/* Asks rank[k] for its table[keys[k] - base], where `base` is that rank's. */
static sprax_status ask(const sprax_comm *comm, int64_t count, const int64_t *keys, const int *rank,
                        const int64_t *table, int64_t base, int64_t *answers)
{
    int64_t *start = spx_alloc_zeroed(comm->size + 1, sizeof *start);
    int64_t *replies = spx_alloc(count, sizeof *replies);
    spx_parcels asked = {0};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (!start || !replies) goto done;
    status = spx_comm_route(comm, sizeof *keys, count, rank, keys, &asked);
    if (status != SPRAX_OK) goto done;

    int64_t *question = asked.items;
    for (int64_t k = 0; k < asked.count; k++) question[k] = table[question[k] - base];
    for (int64_t k = 0; k < count; k++) start[rank[k] + 1]++;
    for (int r = 0; r < comm->size; r++) start[r + 1] += start[r];
    status = spx_comm_deliver(comm, sizeof *keys, asked.start, question, start, replies);
    for (int64_t k = 0; k < count && status == SPRAX_OK; k++)
        answers[k] = replies[start[rank[k]]++];
done:
    spx_parcels_free(&asked);
    spx_free(start);
    spx_free(replies);
    return status;
}

sprax_status spx_index_set_places(const sprax_distribution *d, int64_t count,
                                  const int64_t *indices, int64_t *places)
{
    const int64_t block = spx_block_length(d->global, d->comm->size);
    int *rank = spx_alloc(count, sizeof *rank);
    if (!rank) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count; k++) rank[k] = (int)(indices[k] / block);
    const sprax_status status =
        ask(d->comm, count, indices, rank, d->directory, block * d->comm->rank, places);
    spx_free(rank);
    return status;
}

sprax_status spx_index_set_indices(const sprax_distribution *d, int64_t count,
                                   const int64_t *places, int64_t *indices)
{
    int *rank = spx_alloc(count, sizeof *rank);
    if (!rank) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < count; k++) rank[k] = spx_place_owner(d, places[k]);
    const sprax_status status =
        ask(d->comm, count, places, rank, d->index, d->first[d->comm->rank], indices);
    spx_free(rank);
    return status;
}

/* n indices within [0, n), none of them twice, are all of them. */
static sprax_status enter(const spx_parcels *received, int64_t block, sprax_distribution *d)
{
    const listing *listed = received->items;
    d->directory = spx_alloc(block, sizeof *d->directory);
    if (!d->directory) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < block; i++) d->directory[i] = -1;
    for (int64_t k = 0; k < received->count; k++) {
        int64_t *place = &d->directory[listed[k].index - block * d->comm->rank];
        if (*place >= 0)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "the index %" PRId64 " is listed twice: by rank %d and by rank %d",
                              listed[k].index, spx_place_owner(d, *place),
                              spx_place_owner(d, listed[k].place));
        *place = listed[k].place;
    }
    return SPRAX_OK;
}

static sprax_status make_directory(sprax_distribution *d)
{
    const int64_t block = spx_block_length(d->global, d->comm->size);
    listing *listed = spx_alloc(d->local, sizeof *listed);
    int *rank = spx_alloc(d->local, sizeof *rank);
    spx_parcels received = {0};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (listed && rank) {
        for (int64_t i = 0; i < d->local; i++) {
            listed[i] = (listing){d->index[i], d->first[d->comm->rank] + i};
            rank[i] = (int)(d->index[i] / block);
        }
        status = spx_comm_route(d->comm, sizeof *listed, d->local, rank, listed, &received);
    }
    spx_free(listed);
    spx_free(rank);
    if (status == SPRAX_OK) status = enter(&received, block, d);
    spx_parcels_free(&received);
    return status;
}

static sprax_status sort_for_finding(sprax_distribution *d)
{
    int64_t count = 1;
    while (count < d->local && d->index[count - 1] < d->index[count]) count++;
    if (count >= d->local) return SPRAX_OK;
    count = d->local;
    int64_t *sorted = spx_duplicate(d->index, count, sizeof *sorted);
    int32_t *slot = spx_alloc(count, sizeof *slot);
    d->ascending = spx_alloc(count, sizeof *d->ascending);
    const sprax_status status = sorted && slot && d->ascending
                                    ? spx_places_compact(&count, sorted, slot)
                                    : SPRAX_ERROR_MEMORY;
    for (int32_t i = 0; i < d->local && status == SPRAX_OK; i++) d->ascending[slot[i]] = i;
    spx_free(sorted);
    spx_free(slot);
    return status;
}

/* A list in which each index is its place is consecutive blocks, and needs no more. */
static sprax_status from_list(const sprax_comm *comm, int64_t count, const int64_t *indices,
                              sprax_distribution **made)
{
    SPX_TRY(spx_distribution_start(comm, SPX_GENERAL_BLOCK, count, made));
    sprax_distribution *d = *made;
    SPX_TRY(spx_indices_check(d->global, count, indices));
    uint64_t hash = 0;
    int64_t sums[2] = {0, 0}; /* indices out of place, and a hash of them */
    for (int64_t i = 0, place = d->first[comm->rank]; i < count; i++, place++) {
        sums[0] += indices[i] != place;
        hash += spx_scramble(spx_scramble((uint64_t)place) ^ (uint64_t)indices[i]);
    }
    sums[1] = (int64_t)(hash >> 24);
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_SUM, 2, sums));
    if (sums[0] == 0) return SPRAX_OK;

    d->kind = SPX_INDEX_SET;
    d->signature = spx_scramble(d->signature ^ (uint64_t)sums[1]);
    d->index = spx_duplicate(indices, count, sizeof *indices);
    if (!d->index) return SPRAX_ERROR_MEMORY;
    SPX_TRY(make_directory(d));
    return sort_for_finding(d);
}

sprax_status sprax_distribution_indexed(const sprax_comm *comm, int64_t count,
                                        const int64_t *indices, sprax_distribution **d)
{
    if (d) *d = NULL;
    if (!comm) return spx_fail_null("comm");
    spx_collective_begin(comm);
    sprax_distribution *made = NULL;
    const sprax_status status = from_list(comm, count, indices, &made);
    return spx_distribution_finish(comm, status, made, d);
}

static sprax_status by_owner(const sprax_distribution *from, const int *owner,
                             sprax_distribution **d)
{
    const sprax_comm *comm = from->comm;
    if (!owner && from->local > 0) return spx_fail_null("owner");
    for (int64_t i = 0; i < from->local; i++)
        if (owner[i] < 0 || owner[i] >= comm->size)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "the owner of index %" PRId64 " is %d, but there are %d ranks",
                              sprax_distribution_to_global(from, i), owner[i], comm->size);
    int64_t *indices = spx_alloc(from->local, sizeof *indices), count = 0;
    if (!indices) return SPRAX_ERROR_MEMORY;
    const bool has_all = from->kind == SPX_REPLICATED;
    for (int64_t i = 0; i < from->local; i++)
        if (!has_all || owner[i] == comm->rank)
            indices[count++] = sprax_distribution_to_global(from, i);
    spx_parcels own = {count, NULL, indices};
    sprax_status status = SPRAX_OK;
    if (!has_all) {
        status = spx_comm_route(comm, sizeof *indices, count, owner, indices, &own);
        spx_free(indices);
    }
    if (status == SPRAX_OK) status = spx_places_compact(&own.count, own.items, NULL);
    if (status == SPRAX_OK) status = from_list(comm, own.count, own.items, d);
    spx_parcels_free(&own);
    return status;
}

sprax_status sprax_distribution_by_owner(const sprax_distribution *from, const int *owner,
                                         sprax_distribution **d)
{
    if (d) *d = NULL;
    if (!from) return spx_fail_null("from");
    spx_collective_begin(from->comm);
    sprax_distribution *made = NULL;
    const sprax_status status = by_owner(from, owner, &made);
    return spx_distribution_finish(from->comm, status, made, d);
}
