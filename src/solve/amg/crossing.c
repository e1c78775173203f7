/* Aggregates that cross between ranks, for the nodes that no rank could group by itself. In each
 * round every rank proposes aggregates greedily, ghosts included, and of proposals that overlap the
 * one with the highest random key stands, as in Luby's independent sets (1986). So the quality of
 * the aggregates hardly depends on the distribution, while a good one needs no round at all. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/amg/grouping.h"

#include <string.h>

/* Each round leaves a fraction of the proposals; this only bounds the worst case. */
enum { MOST_ROUNDS = 50 };

/* A key is random in its high bits, and holds a place in its low ones. */
enum { PLACE_BITS = 44 };
static const int64_t place_mask = (INT64_C(1) << PLACE_BITS) - 1;

typedef struct {
    const spx_exchange *ghosts;
    spx_grouping job; /* a node that is in an aggregate is labelled with its own index */
    int64_t own, all; /* nodes, without the ghosts and with them */
    int64_t first;    /* the place of this rank's first node */
    int64_t count;    /* of this rank's aggregates, which are named first, first + 1, ... */
    int64_t *name;    /* by node: that of its aggregate, or the label of one that has none */
    int32_t *trial;   /* labels for proposals */
    int64_t *key;     /* by node: the highest that has reached it, or 0 */
    int32_t *keyed;   /* this rank's nodes that have one */
    int64_t keyed_count;
    int64_t *before, *arrived;
} crossing;

static int64_t key_of(const crossing *c, int32_t root, int64_t place)
{
    const int64_t random = (int64_t)(spx_scramble((uint64_t)(c->first + root)) >> 1);
    return ((random | (place_mask + 1)) & ~place_mask) | place;
}

static void offer(crossing *c, int32_t node, int64_t key)
{
    if (c->key[node] == 0 && node < c->own) c->keyed[c->keyed_count++] = node;
    c->key[node] = spx_max(c->key[node], key);
}

static void forget_keys(crossing *c)
{
    while (c->keyed_count > 0) c->key[c->keyed[--c->keyed_count]] = 0;
    memset(c->key + c->own, 0, (size_t)(c->all - c->own) * sizeof *c->key);
}

/* Carries the roots' keys as far as their aggregates reach. */
static sprax_status spread_keys(crossing *c)
{
    const sprax_csr *graph = c->job.graph;
    for (int link = 0; link < c->job.links; link++) {
        const int64_t sources = c->keyed_count;
        for (int64_t s = 0; s < sources; s++) c->before[s] = c->key[c->keyed[s]];
        for (int64_t s = 0; s < sources; s++) {
            const int64_t *start = graph->start + c->keyed[s];
            if (link > 0 && start[1] - start[0] >= SPX_HUB) continue;
            for (int64_t k = start[0]; k < start[1]; k++)
                if (c->job.strength[k] > SPX_ONE_WAY) offer(c, graph->col[k], c->before[s]);
        }
        SPX_TRY(spx_exchange_return(c->ghosts, sizeof *c->key, c->key + c->own, c->arrived));
        for (int64_t k = 0; k < c->ghosts->sends; k++)
            if (c->arrived[k]) offer(c, c->ghosts->sent[k], c->arrived[k]);
    }
    return SPRAX_OK;
}

static bool stands(const crossing *c, int32_t root)
{
    const sprax_csr *graph = c->job.graph;
    const int64_t key = key_of(c, root, c->first + root);
    for (int64_t k = graph->start[root]; k < graph->start[root + 1]; k++)
        if (c->job.strength[k] > SPX_ONE_WAY && c->key[graph->col[k]] != key) return false;
    return c->key[root] == key;
}

static void label_named(const crossing *c, int64_t begin, int64_t end)
{
    for (int64_t i = begin; i < end; i++)
        c->job.label[i] = (int32_t)(c->name[i] >= 0 ? i : c->name[i]);
}

static sprax_status learn_ghosts(const crossing *c)
{
    SPX_TRY(spx_append_ghosts(c->ghosts, sizeof *c->name, c->name));
    label_named(c, c->own, c->all);
    return SPRAX_OK;
}

/* Keeps the proposals that stand, at the head of `root`. */
static sprax_status contest(crossing *c, int32_t *root, int64_t *count)
{
    int64_t kept = 0;
    for (int64_t p = 0; p < *count; p++) offer(c, root[p], key_of(c, root[p], c->first + root[p]));
    SPX_TRY(spread_keys(c));
    SPX_TRY(spx_append_ghosts(c->ghosts, sizeof *c->key, c->key));
    for (int64_t p = 0; p < *count; p++)
        if (stands(c, root[p])) root[kept++] = root[p];
    *count = kept;
    forget_keys(c);
    return SPRAX_OK;
}

static sprax_status claim(crossing *c, const int32_t *root, int64_t count)
{
    for (int64_t p = 0; p < count; p++)
        offer(c, root[p], key_of(c, root[p], c->first + c->count++));
    SPX_TRY(spread_keys(c));
    for (int64_t s = 0; s < c->keyed_count; s++) {
        const int32_t i = c->keyed[s];
        if (c->name[i] != SPX_FREE) continue;
        c->name[i] = c->key[i] & place_mask;
        c->job.label[i] = i;
    }
    forget_keys(c);
    return learn_ghosts(c);
}

static sprax_status run_rounds(crossing *c)
{
    spx_grouping proposing = c->job;
    proposing.label = c->trial;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        SPX_TRY(spx_poll_interrupt());
        memcpy(c->trial, c->job.label, (size_t)c->all * sizeof *c->trial);
        int64_t count = spx_grouping_propose(&proposing);
        bool proposed = count > 0;
        SPX_TRY(spx_comm_any(c->ghosts->owners->comm, &proposed));
        if (!proposed) break;
        SPX_TRY(contest(c, proposing.next, &count));
        SPX_TRY(claim(c, proposing.next, count));
    }
    return SPRAX_OK;
}

/* Turns names into places among the aggregates. */
static void place_aggregates(const crossing *c, const sprax_distribution *formed)
{
    const sprax_distribution *nodes = c->ghosts->owners;
    for (int64_t i = 0; i < c->own; i++) {
        const int64_t name = c->name[i];
        if (name < 0) continue;
        const bool own = name >= c->first && name < c->first + c->own;
        const int owner = own ? nodes->comm->rank : spx_place_owner(nodes, name);
        c->name[i] = formed->first[owner] + name - nodes->first[owner];
    }
}

static sprax_status complete(crossing *c, spx_aggregates *aggregates)
{
    const int32_t *label = c->job.label, *followed = c->job.next;
    for (int64_t i = 0; i < c->own; i++) c->name[i] = label[i] + (label[i] >= 0 ? c->first : 0);
    label_named(c, 0, c->own);
    SPX_TRY(learn_ghosts(c));
    SPX_TRY(run_rounds(c));
    spx_grouping_join(&c->job);
    for (int64_t i = 0; i < c->own; i++)
        if (label[i] == SPX_FREE)
            c->name[i] = followed[i] >= 0 ? c->name[followed[i]] : c->first + c->count++;
    SPX_TRY(sprax_distribution_sized(c->ghosts->owners->comm, c->count, &aggregates->formed));
    place_aggregates(c, aggregates->formed);
    return SPRAX_OK;
}

sprax_status spx_aggregate_across(const spx_exchange *ghosts, const spx_grouping *job,
                                  int64_t count, spx_aggregates *aggregates)
{
    const sprax_distribution *nodes = ghosts->owners;
    const int64_t own = job->graph->rows, all = job->graph->cols;
    crossing c = {.ghosts = ghosts,
                  .job = *job,
                  .own = own,
                  .all = all,
                  .first = nodes->first[nodes->comm->rank],
                  .count = count,
                  .name = spx_alloc(all, sizeof *c.name),
                  .trial = spx_alloc(all, sizeof *c.trial),
                  .key = spx_alloc_zeroed(all, sizeof *c.key),
                  .keyed = spx_alloc(own, sizeof *c.keyed),
                  .before = spx_alloc(own, sizeof *c.before),
                  .arrived = spx_alloc(ghosts->sends, sizeof *c.arrived)};
    aggregates->place = c.name;
    const sprax_status status = c.name && c.trial && c.key && c.keyed && c.before && c.arrived
                                    ? complete(&c, aggregates)
                                    : SPRAX_ERROR_MEMORY;
    spx_free(c.trial);
    spx_free(c.key);
    spx_free(c.keyed);
    spx_free(c.before);
    spx_free(c.arrived);
    return status;
}
