/* Improving a separator by moves that may climb hills (Fiduccia and Mattheyses 1982; Ashcraft and
 * Liu 1994). A vertex leaves the separator for one side, and pulls in its neighbours from the
 * other. Each pass moves one way only, so gains only rise, and the queue needs no deletions. */
#include "base/memory.h"
#include "base/scalar.h"
#include "solve/direct/order/separator.h"

enum { BUCKETS = 128, NO_GAIN = 96, NONE = -1 };

typedef struct {
    int32_t vertex, next;
} ticket;

struct spx_refiner {
    const spx_fill_graph *graph;
    spx_cut *cut;
    int32_t *gain, *separator, count;
    int32_t *changed; /* a vertex that was pulled in, or the complement of one that left */
    int64_t changes;
    ticket *tickets; /* each bucket is a stack of these */
    int32_t issued, most_tickets, top[BUCKETS];
    int best_bucket, shift;
};

spx_refiner *spx_refiner_create(const spx_fill_graph *largest)
{
    const int64_t n = largest->n, tickets = spx_min(n + largest->start[n] / 2, INT32_MAX);
    spx_refiner *r = spx_alloc((int64_t)sizeof *r / 4 + 4 * n + 2 * tickets, 4);
    if (!r) return NULL;
    int32_t *arrays = (int32_t *)(r + 1);
    *r = (spx_refiner){.gain = arrays,
                       .separator = arrays + n,
                       .changed = arrays + 2 * n,
                       .tickets = (ticket *)(arrays + 4 * n),
                       .most_tickets = (int32_t)tickets};
    return r;
}

static void offer(spx_refiner *r, int32_t v)
{
    if (r->issued == r->most_tickets) return;
    const int bucket = (int)spx_max(0, spx_min(NO_GAIN + (r->gain[v] >> r->shift), BUCKETS - 1));
    r->tickets[r->issued] = (ticket){v, r->top[bucket]};
    r->top[bucket] = r->issued++;
    r->best_bucket = bucket > r->best_bucket ? bucket : r->best_bucket;
}

static int32_t take_best(spx_refiner *r)
{
    for (; r->best_bucket >= 0; r->best_bucket--)
        for (int32_t *top = &r->top[r->best_bucket]; *top != NONE;) {
            const int32_t v = r->tickets[*top].vertex;
            *top = r->tickets[*top].next;
            if (r->cut->side[v] == SPX_SEPARATOR) return v;
        }
    return NONE;
}

static void find_gain(spx_refiner *r, int32_t v, int from)
{
    const spx_fill_graph *graph = r->graph;
    const uint8_t *side = r->cut->side;
    int32_t gain = graph->weight[v];
    for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
        gain -= graph->weight[graph->adjacent[e]] & -(side[graph->adjacent[e]] == from);
    r->gain[v] = gain;
    offer(r, v);
}

static void shift_vertex(spx_refiner *r, int32_t v, int to)
{
    r->cut->weight[r->cut->side[v]] -= r->graph->weight[v];
    r->cut->weight[to] += r->graph->weight[v];
    r->cut->side[v] = (uint8_t)to;
}

static void pull_in(spx_refiner *r, int32_t u, int from)
{
    const spx_fill_graph *graph = r->graph;
    for (int64_t e = graph->start[u]; e < graph->start[u + 1]; e++) {
        const int32_t other = graph->adjacent[e];
        if (r->cut->side[other] != SPX_SEPARATOR) continue;
        r->gain[other] += graph->weight[u];
        offer(r, other);
    }
    shift_vertex(r, u, SPX_SEPARATOR);
    r->changed[r->changes++] = u;
    find_gain(r, u, from);
}

static void move(spx_refiner *r, int32_t v, int to)
{
    const spx_fill_graph *graph = r->graph;
    shift_vertex(r, v, to);
    r->changed[r->changes++] = ~v;
    for (int64_t e = graph->start[v]; e < graph->start[v + 1]; e++)
        if (r->cut->side[graph->adjacent[e]] == 1 - to) pull_in(r, graph->adjacent[e], 1 - to);
}

/* Undoes all but the first changes, and lists the separator afresh. */
static void keep_changes(spx_refiner *r, int64_t kept, int to)
{
    while (r->changes > kept) {
        const int32_t v = r->changed[--r->changes];
        shift_vertex(r, v < 0 ? ~v : v, v < 0 ? SPX_SEPARATOR : 1 - to);
    }
    int32_t count = 0;
    for (int64_t k = 0; k < r->count + kept; k++) {
        const int32_t v = k < r->count ? r->separator[k] : r->changed[k - r->count];
        if (v >= 0 && r->cut->side[v] == SPX_SEPARATOR) r->separator[count++] = v;
    }
    r->count = count;
}

/* Returns whether it gained. */
static bool make_pass(spx_refiner *r, int to)
{
    enum { LEAST_PATIENCE = 5, MOST_PATIENCE = 300 }; /* moves without a gain */
    const int32_t patience = (int32_t)spx_min(r->count + LEAST_PATIENCE, MOST_PATIENCE);
    const int32_t *weight = r->cut->weight;
    double least = spx_cut_cost(weight);
    int64_t kept = r->changes = r->issued = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++) r->top[bucket] = NONE;
    for (int32_t k = 0; k < r->count; k++) find_gain(r, r->separator[k], 1 - to);
    for (int32_t fruitless = 0, v; fruitless < patience && (v = take_best(r)) != NONE;
         fruitless++) {
        move(r, v, to);
        if (!(spx_cut_cost(weight) < least)) continue;
        least = spx_cut_cost(weight);
        kept = r->changes;
        fruitless = 0;
    }
    keep_changes(r, kept, to);
    return kept > 0;
}

void spx_refine_cut(spx_refiner *r, const spx_fill_graph *graph, spx_cut *cut)
{
    enum { MOST_PASSES = 6 };
    int32_t *weight = cut->weight;
    r->graph = graph;
    r->cut = cut;
    weight[0] = weight[1] = weight[SPX_SEPARATOR] = r->count = 0;
    for (int32_t v = 0; v < graph->n; v++) {
        weight[cut->side[v]] += graph->weight[v];
        if (cut->side[v] == SPX_SEPARATOR) r->separator[r->count++] = v;
    }
    /* A mean vertex spans four to eight buckets. */
    const int32_t mean = (weight[0] + weight[1] + weight[SPX_SEPARATOR]) / graph->n;
    for (r->shift = 0; mean >> r->shift >= 8;) r->shift++;
    const int lighter = weight[1] < weight[0];
    for (int pass = 0; pass < MOST_PASSES; pass++)
        if (!make_pass(r, (lighter + pass) % 2) && pass > 0) return;
}
