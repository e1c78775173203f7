/* Label propagation under a limit on the loads (Meyerhenke, Sanders and Schulz 2017). Ranks move
 * their own nodes, and each may fill only its share of the room that a part has left. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/partition/clusters.h"

#include <math.h>

enum { ROUNDS = 6 };
static const double TOLERANCE = 0.015; /* of a part's load over its share */

typedef struct {
    const spx_graph *g;
    spx_parts parts;
    int32_t *part;
    int64_t *own, *all; /* each part's load on this rank, and on all */
    double total;
    double *room;
    int32_t *votes, *voted; /* by part, counted from the followers' -1; and the parts with any */
} refinement;

static sprax_status sum_loads(refinement *r)
{
    for (int p = 0; p < r->parts.count; p++) r->all[p] = r->own[p];
    SPX_TRY(spx_comm_reduce_integers(r->g->rows.comm, SPRAX_SUM, r->parts.count, r->all));
    r->total = 0;
    for (int p = 0; p < r->parts.count; p++) r->total += (double)r->all[p];
    return SPRAX_OK;
}

static double room_in(const refinement *r, int p, double tolerance)
{
    return (1 + tolerance) * r->parts.share[p] * r->total - (double)r->all[p];
}

static void move(const refinement *r, int64_t row, int32_t to)
{
    const int64_t load = spx_graph_load(r->g, row);
    r->own[r->part[row]] -= load;
    r->room[r->part[row]] += (double)load;
    r->own[to] += load;
    r->room[to] -= (double)load;
    r->part[row] = to;
}

/* Parts that are far too heavy, as uneven cells can leave them, shed nodes whatever their links.
 * Each rank sheds in proportion to what it has, and fills the light parts in proportion to that. */
static void spill(const refinement *r)
{
    double shed = 0, lacking = 0;
    for (int p = 0; p < r->parts.count; p++) {
        const bool heavy = room_in(r, p, 3 * TOLERANCE) < 0;
        r->room[p] = heavy ? room_in(r, p, TOLERANCE) * (double)r->own[p] / (double)r->all[p] : 0;
        shed -= r->room[p];
        lacking += fmax(room_in(r, p, 0), 0);
    }
    if (shed == 0) return;
    for (int p = 0; p < r->parts.count; p++)
        if (room_in(r, p, 0) > 0) r->room[p] = room_in(r, p, 0) * shed / lacking;
    int to = 0;
    for (int64_t i = 0; i < r->g->rows.local; i++) {
        if (r->part[i] == SPX_FOLLOWER || room_in(r, r->part[i], 0) >= 0) continue;
        while (to < r->parts.count && (r->room[to] <= 0 || room_in(r, to, 0) <= 0)) to++;
        if (to == r->parts.count) return;
        const double load = (double)spx_graph_load(r->g, i);
        if (load <= -2 * r->room[r->part[i]] && load <= room_in(r, to, TOLERANCE)) move(r, i, to);
    }
}

static bool is_inside(const refinement *r, int64_t row)
{
    const int32_t mine = r->part[row];
    bool foreign = false;
    for (int side = 0; side < 2; side++) {
        const spx_links links = spx_graph_links(r->g, side, row);
        for (int64_t k = 0; k < links.count; k++) {
            const int32_t other = r->part[links.offset + links.col[k]];
            foreign |= (other != mine) & (other != SPX_FOLLOWER);
        }
    }
    return !foreign;
}

/* The part with room to which most links lead. On a tie the row moves, which lets borders drift
 * into better places. */
static int32_t best_part(const refinement *r, int64_t row)
{
    int count = 0;
    for (int side = 0; side < 2; side++) {
        const spx_links links = spx_graph_links(r->g, side, row);
        for (int64_t k = 0; k < links.count; k++) {
            const int64_t j = links.offset + links.col[k];
            if (j != row && r->votes[r->part[j] + 1]++ == 0) r->voted[count++] = r->part[j];
        }
    }
    const double load = (double)spx_graph_load(r->g, row);
    int32_t best = r->part[row];
    for (int k = 0; k < count; k++) {
        const int32_t p = r->voted[k];
        if (p != SPX_FOLLOWER && p != r->part[row] && r->room[p] >= load &&
            r->votes[p + 1] >= r->votes[best + 1])
            best = p;
    }
    for (int k = 0; k < count; k++) r->votes[r->voted[k] + 1] = 0;
    return best;
}

static sprax_status refine(refinement *r, int64_t count, const int32_t *border)
{
    const spx_graph *g = r->g;
    for (int64_t i = 0; i < g->rows.local; i++)
        if (r->part[i] != SPX_FOLLOWER) r->own[r->part[i]] += spx_graph_load(g, i);
    SPX_TRY(sum_loads(r));
    spill(r);
    for (uint64_t round = 0; round < ROUNDS; round++) {
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(sum_loads(r));
        SPX_TRY(spx_graph_share_marks(g, r->part));
        for (int p = 0; p < r->parts.count; p++)
            r->room[p] = room_in(r, p, TOLERANCE) / g->rows.comm->size;
        for (int64_t k = 0; k < count; k++) {
            /* Some rest, or neighbours on two ranks would swap parts for ever. */
            const uint64_t lot = (uint64_t)(k * g->rows.comm->size + g->rows.comm->rank);
            if (spx_scramble(lot * ROUNDS + round) % 4 == 0 || is_inside(r, border[k])) continue;
            move(r, border[k], best_part(r, border[k]));
        }
    }
    return SPRAX_OK;
}

sprax_status spx_parts_refine(const spx_graph *g, spx_parts parts, int64_t count,
                              const int32_t *border, int32_t *part)
{
    const int64_t n = parts.count;
    refinement r = {g,
                    parts,
                    part,
                    .own = spx_alloc_zeroed(2 * n, sizeof(int64_t)),
                    .room = spx_alloc(n, sizeof(double)),
                    .votes = spx_alloc_zeroed(2 * (n + 1), sizeof(int32_t))};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (r.own && r.room && r.votes) {
        r.all = r.own + n;
        r.voted = r.votes + n + 1;
        status = refine(&r, count, border);
    }
    spx_free(r.own);
    spx_free(r.room);
    spx_free(r.votes);
    return status;
}
