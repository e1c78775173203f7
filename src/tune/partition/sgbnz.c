/* Sorted generalised fragmentation with balanced numbers of non-zeros (Hamdi-Larbi 2010, as in
 * Mehrez and others 2018, section 6.1.3). Phase 0 sorts the rows by falling load; phase 1 gives
 * each to the lightest part; phase 2 trades rows between the heaviest part and the lightest.
 *
 * The paper leaves the trade open. Ours is the transfer or exchange whose net load is nearest half
 * the gap, the imbalance factor; each lowers the sum of squared loads. Where the lightest part
 * offers none, we go on with any other, which matters when parts have few rows. Parts are compared
 * by their excess over their share, and phase 2 stops rather than take more than n log n steps. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "kernel/sort.h"
#include "tune/partition/methods.h"

#include <math.h>
#include <stdlib.h>

enum { NONE = -1, LIGHTEST = 0, HEAVIEST = 1 };

typedef struct {
    int64_t n, parts;
    const int64_t *load;
    uint64_t *sorted;      /* rows go by their position here */
    int32_t *first, *next; /* each part's rows, in a list by position */
    int64_t *excess;
    int32_t *winner[2]; /* tournaments over the parts, whose leaves start at [parts] */
} fragments;

static int64_t load_at(const fragments *f, int32_t position)
{
    return position == NONE ? 0 : f->load[spx_key_place(f->sorted[position])];
}

static void play(const fragments *f, int which, int64_t match)
{
    int32_t *winner = f->winner[which];
    const int32_t p = winner[2 * match], q = winner[2 * match + 1];
    const int64_t lead = (f->excess[p] - f->excess[q]) * (which == HEAVIEST ? 1 : -1);
    winner[match] = lead > 0 || (lead == 0 && p < q) ? p : q;
}

static void replay(const fragments *f, int which, int32_t p)
{
    for (int64_t match = (f->parts + p) / 2; match > 0; match /= 2) play(f, which, match);
}

static void start_tournament(const fragments *f, int which)
{
    for (int32_t p = 0; p < f->parts; p++) f->winner[which][f->parts + p] = p;
    for (int64_t match = f->parts - 1; match > 0; match--) play(f, which, match);
}

/* Phases 0 and 1. `scratch` has room for a number a row. */
static sprax_status schedule(const fragments *f, spx_parts parts, int32_t *scratch)
{
    double total = 0;
    for (int64_t i = 0; i < f->n; i++) {
        total += (double)f->load[i];
        scratch[i] = (int32_t)(INT32_MAX - spx_min(f->load[i], INT32_MAX));
    }
    spx_sort_columns(f->n, scratch, NULL, f->sorted);
    for (int p = 0; p < parts.count; p++) {
        f->excess[p] = -llround(parts.share[p] * total);
        f->first[p] = NONE;
    }
    start_tournament(f, LIGHTEST);
    for (int32_t k = 0; k < f->n; k++) {
        if (k % (1 << 18) == 0) SPX_TRY(spx_poll_interrupt());
        /* Empty rows would all pile up on one part. */
        const int32_t p = scratch[k] = load_at(f, k) ? f->winner[LIGHTEST][1] : k % parts.count;
        f->excess[p] += load_at(f, k);
        replay(f, LIGHTEST, p);
    }
    for (int32_t k = (int32_t)f->n - 1; k >= 0; k--) {
        f->next[k] = f->first[scratch[k]];
        f->first[scratch[k]] = k;
    }
    return SPRAX_OK;
}

/* The next row of a part that is lighter than this one. */
static int32_t lighter(const fragments *f, int32_t row, int64_t *steps)
{
    const int64_t load = load_at(f, row);
    for (; row != NONE && load_at(f, row) == load; ++*steps) row = f->next[row];
    return row;
}

typedef struct {
    int32_t given, taken; /* by the heavy part; a transfer takes NONE */
    int64_t miss;         /* twice the distance of the net load from half the gap */
} trade;

static void consider(const fragments *f, int32_t given, int32_t taken, int64_t gap, trade *best)
{
    const int64_t miss = llabs(2 * (load_at(f, given) - load_at(f, taken)) - gap);
    if (miss < best->miss) *best = (trade){given, taken, miss};
}

/* Both lists fall, so the two rows that bracket the ideal one to take only move forward. */
static trade best_trade(const fragments *f, int32_t heavy, int32_t light, int64_t *steps)
{
    const int64_t gap = f->excess[heavy] - f->excess[light];
    trade best = {NONE, NONE, gap};
    int32_t above = NONE, below = f->first[light];
    for (int32_t given = f->first[heavy]; given != NONE && best.miss > 1;
         given = lighter(f, given, steps)) {
        while (below != NONE && 2 * (load_at(f, given) - load_at(f, below)) < gap) {
            above = below;
            below = lighter(f, below, steps);
        }
        consider(f, given, below, gap, &best);
        consider(f, given, above, gap, &best);
    }
    return best;
}

static void hand_over(const fragments *f, int32_t row, int32_t from, int32_t to, int64_t *steps)
{
    if (row == NONE) return;
    int32_t *link = &f->first[from];
    for (; *link != row; ++*steps) link = &f->next[*link];
    *link = f->next[row];
    for (link = &f->first[to]; *link != NONE && *link < row; ++*steps) link = &f->next[*link];
    f->next[row] = *link;
    *link = row;
    f->excess[from] -= load_at(f, row);
    f->excess[to] += load_at(f, row);
    for (int which = LIGHTEST; which <= HEAVIEST; which++) {
        replay(f, which, from);
        replay(f, which, to);
    }
}

static sprax_status improve(const fragments *f)
{
    const double most_steps = 1e6 + 2 * (double)f->n * log2((double)f->n + 2);
    int32_t other = 0;
    start_tournament(f, HEAVIEST);
    for (int64_t steps = 0; (double)steps < most_steps; steps++) {
        SPX_TRY(spx_poll_interrupt());
        const int32_t heavy = f->winner[HEAVIEST][1];
        int32_t light = f->winner[LIGHTEST][1];
        trade t = best_trade(f, heavy, light, &steps);
        for (int64_t k = 0; k < f->parts && t.given == NONE && (double)steps < most_steps;
             k++, steps++) {
            light = other = (int32_t)((other + 1) % f->parts);
            t = best_trade(f, heavy, light, &steps);
        }
        if (t.given == NONE) break;
        hand_over(f, t.given, heavy, light, &steps);
        hand_over(f, t.taken, light, heavy, &steps);
    }
    return SPRAX_OK;
}

sprax_status spx_sgbnz(int64_t n, const int64_t *load, spx_parts parts, int32_t *part)
{
    if (n > SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "sgbnz sorts at most %lld rows",
                          (long long)SPRAX_MAX_DIMENSION);
    const int64_t p = parts.count;
    fragments f = {n,
                   p,
                   load,
                   .sorted = spx_alloc(n, sizeof(uint64_t)),
                   .first = spx_alloc(5 * p + n, sizeof(int32_t)),
                   .excess = spx_alloc(p, sizeof(int64_t))};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (f.sorted && f.first && f.excess) {
        f.winner[LIGHTEST] = f.first + p;
        f.winner[HEAVIEST] = f.first + 3 * p;
        f.next = f.first + 5 * p;
        status = schedule(&f, parts, part);
    }
    if (status == SPRAX_OK) status = improve(&f);
    for (int32_t q = 0; q < p && status == SPRAX_OK; q++)
        for (int32_t k = f.first[q]; k != NONE; k = f.next[k]) part[spx_key_place(f.sorted[k])] = q;
    spx_free(f.sorted);
    spx_free(f.first);
    spx_free(f.excess);
    return status;
}
