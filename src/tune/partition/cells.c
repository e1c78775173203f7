/* Cells grow from scattered seeds, one link a step and across ranks, so each node joins its nearest
 * seed (Miller, Peng and Xu 2013, without their delays). As in Beamer's search (2012), the frontier
 * pushes outwards while it is small, and then the nodes that are left look for a cell themselves.
 *
 * The cost is less than one pass over the links, wherever the rows live. Hubs take no part, since
 * they would swallow their neighbours. They, and pieces that no seed reaches, go to spare cells. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/partition/clusters.h"

enum { FREE = -2, HUB = -3 };
enum { MOST_PUSHES = 2000, MOST_PULLS = 32, START_AHEAD = 16, LINKS_AHEAD = 8 };
enum { HUB_RATIO = 32 }; /* to the mean length of a row */

typedef struct {
    const spx_graph *g;
    int32_t *cell;
    int32_t seeds;  /* of all ranks */
    int32_t *queue; /* rows in the order of their joining, with room for one too many */
    int64_t head, tail, members; /* the frontier, and all that may join */
    int32_t *claimed;            /* ghosts, in one step */
} growth;

typedef struct {
    int32_t row, cell;
} claim;

static uint64_t lot_of(const spx_graph *g, int64_t row)
{
    return spx_scramble((uint64_t)spx_graph_index(g, row));
}

static sprax_status sow(growth *s, int64_t wanted)
{
    const spx_graph *g = s->g;
    const sprax_comm *comm = g->rows.comm;
    int64_t entries = spx_csr_entries(g->local) + (g->halo ? spx_csr_entries(g->halo) : 0);
    SPX_TRY(spx_comm_reduce_integers(comm, SPRAX_SUM, 1, &entries));
    const int64_t hub = HUB_RATIO * (entries / spx_max(g->rows.global, 1) + 1);
    const uint64_t spacing = (uint64_t)spx_max(g->rows.global / g->node_size / wanted, 1);
    for (int32_t i = 0; i < g->rows.local; i++) {
        if (!spx_graph_leads(g, i)) {
            s->cell[i] = SPX_FOLLOWER;
        } else if (spacing > 1 && spx_graph_length(g, i) > hub) {
            s->cell[i] = HUB;
        } else {
            s->cell[i] = FREE;
            s->members++;
            if (lot_of(g, i) <= UINT64_MAX / spacing) s->queue[s->tail++] = i;
        }
    }
    int64_t before = 0, seeds = 0;
    SPX_TRY(spx_count_shares(comm, s->tail, &before, &seeds));
    for (int64_t k = 0; k < s->tail; k++) s->cell[s->queue[k]] = (int32_t)(before + k);
    s->seeds = (int32_t)seeds;
    return spx_graph_share_marks(g, s->cell);
}

static void prefetch(const sprax_csr *a, const int32_t *queue)
{
    if (!a) return;
    const int64_t *soon = &a->start[queue[LINKS_AHEAD]];
    __builtin_prefetch(&a->start[queue[START_AHEAD]]);
    __builtin_prefetch(a->col + soon[0]);
    __builtin_prefetch(a->col + soon[1]);
}

/* Gives `mine` to the free ends of the links, and lists them. Returns the list's new length. */
static int64_t take_free(spx_links links, int32_t mine, int32_t *cell, int32_t *list, int64_t count)
{
    cell += links.offset;
    for (int64_t k = 0; k < links.count; k++) {
        const int32_t j = links.col[k], was = cell[j];
        list[count] = j; /* kept only if free: a branch here would be hard to guess */
        count += was == FREE;
        cell[j] = was == FREE ? mine : was;
    }
    return count;
}

static sprax_status send_claims(growth *s, int64_t count)
{
    const spx_graph *g = s->g;
    claim *claims = spx_alloc(count, sizeof *claims);
    int *owner = spx_alloc(count, sizeof *owner);
    spx_parcels received = {0};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (claims && owner) {
        for (int64_t k = 0; k < count; k++) {
            const int64_t place = g->ghost[s->claimed[k]];
            owner[k] = spx_place_owner(g->rows.map, place);
            claims[k] = (claim){(int32_t)(place - g->rows.map->first[owner[k]]),
                                s->cell[g->rows.local + s->claimed[k]]};
        }
        status = spx_comm_route(g->rows.comm, sizeof *claims, count, owner, claims, &received);
    }
    for (int64_t k = 0; k < received.count; k++) {
        const claim c = ((const claim *)received.items)[k];
        if (s->cell[c.row] != FREE) continue;
        s->cell[c.row] = c.cell;
        s->queue[s->tail++] = c.row;
    }
    spx_parcels_free(&received);
    spx_free(claims);
    spx_free(owner);
    return status;
}

static sprax_status push(growth *s)
{
    const spx_graph *g = s->g;
    for (int step = 0; step < MOST_PUSHES; step++) {
        SPX_TRY(spx_poll_interrupt());
        int64_t all[2] = {s->tail - s->head, s->members - s->tail}, claims = 0;
        SPX_TRY(spx_comm_reduce_integers(g->rows.comm, SPRAX_SUM, 2, all));
        if (all[0] == 0 || all[1] < 2 * all[0]) break;
        for (const int64_t end = s->tail; s->head < end; s->head++) {
            if (s->head + START_AHEAD < s->tail) {
                prefetch(g->local, s->queue + s->head);
                prefetch(g->halo, s->queue + s->head);
            }
            const int32_t i = s->queue[s->head], mine = s->cell[i];
            s->tail = take_free(spx_graph_links(g, 0, i), mine, s->cell, s->queue, s->tail);
            claims = take_free(spx_graph_links(g, 1, i), mine, s->cell, s->claimed, claims);
        }
        if (g->halo) SPX_TRY(send_claims(s, claims));
    }
    return SPRAX_OK;
}

/* A seed's cell among the row's neighbours, or else the least of their stand-ins. */
static int32_t best_in_reach(const growth *s, int32_t row)
{
    uint32_t least = (uint32_t)s->cell[row]; /* unsigned, so that hubs and followers lose */
    for (int side = 0; side < 2; side++) {
        const spx_links links = spx_graph_links(s->g, side, row);
        for (int64_t k = 0; k < links.count; k++) {
            const uint32_t other = (uint32_t)s->cell[links.offset + links.col[k]];
            if (other < (uint32_t)s->seeds) return (int32_t)other;
            least = other < least ? other : least;
        }
    }
    return (int32_t)least;
}

/* A free row starts with a stand-in past the seeds' cells. The least one spreads, which keeps a
 * small piece without a seed together. */
static sprax_status pull(growth *s, int32_t *next)
{
    const spx_graph *g = s->g;
    int64_t count = 0;
    for (int32_t i = 0; i < g->rows.local; i++) {
        if (s->cell[i] != FREE) continue;
        s->cell[i] = s->seeds + (int32_t)(lot_of(g, i) % (1U << 30));
        s->queue[count++] = i;
    }
    bool changed = true;
    for (int step = 0; step < MOST_PULLS && changed; step++) {
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(spx_graph_share_marks(g, s->cell));
        for (int64_t k = 0; k < count; k++) next[k] = best_in_reach(s, s->queue[k]);
        int64_t left = 0;
        changed = false;
        for (int64_t k = 0; k < count; k++) {
            changed |= s->cell[s->queue[k]] != next[k];
            s->cell[s->queue[k]] = next[k];
            if (next[k] >= s->seeds) s->queue[left++] = s->queue[k];
        }
        count = left;
        SPX_TRY(spx_comm_any(g->rows.comm, &changed));
    }
    return SPRAX_OK;
}

static sprax_status fill_spare_cells(const growth *s, int64_t wanted, int32_t *count)
{
    const spx_graph *g = s->g;
    int64_t left = 0;
    for (int64_t i = 0; i < g->rows.local; i++) left += s->cell[i] == HUB || s->cell[i] >= s->seeds;
    SPX_TRY(spx_comm_reduce_integers(g->rows.comm, SPRAX_SUM, 1, &left));
    const uint64_t spare = (uint64_t)spx_min(left, wanted / 4 + 1);
    for (int64_t i = 0; i < g->rows.local && spare > 0; i++) {
        if (s->cell[i] != HUB && s->cell[i] < s->seeds) continue;
        const uint64_t lot = s->cell[i] == HUB ? lot_of(g, i) : spx_scramble((uint64_t)s->cell[i]);
        s->cell[i] = s->seeds + (int32_t)(lot % spare);
    }
    *count = s->seeds + (int32_t)spare;
    return spx_graph_share_marks(g, s->cell);
}

sprax_status spx_cells_grow(const spx_graph *g, int64_t wanted, int32_t *cell, int32_t *count)
{
    const int64_t n = g->rows.local;
    growth s = {g, cell, .queue = spx_alloc(n + 1, sizeof(int32_t)),
                .claimed = spx_alloc(spx_max(n, g->halo ? g->halo->cols : 0) + 1, sizeof(int32_t))};
    sprax_status status = s.queue && s.claimed ? sow(&s, wanted) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = push(&s);
    if (status == SPRAX_OK) status = pull(&s, s.claimed);
    if (status == SPRAX_OK) status = fill_spare_cells(&s, wanted, count);
    spx_free(s.queue);
    spx_free(s.claimed);
    return status;
}
