/* Approximate minimum degree (Amestoy, Davis and Duff 1996).
 *
 * Elimination runs on the quotient graph. An eliminated vertex becomes an element: the clique of
 * its neighbours, held as their list. A variable lists its elements first, and then the variables
 * that no element joins it to. Variables with equal lists are merged, and weigh as many as they
 * stand for. Unlike SuiteSparse's AMD, it takes weights and a halo, and can be interrupted. */
#include "solve/direct/order/order.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"

#include <math.h>
#include <string.h>

enum { NONE = -1 };

typedef enum { VARIABLE, ELEMENT, GONE } role;

typedef struct {
    int64_t at; /* of its list */
    int32_t length, elements;
    int32_t weight;
    int32_t degree;  /* a bound on the weight of a variable's neighbours; an element's own weight */
    int32_t outside; /* an element's weight outside the pivot's clique */
    int32_t pivot;   /* the last whose clique held this variable, or met this element */
    int32_t next, previous; /* of equal degree; while in the clique, of equal hash, and that hash */
    int32_t next_member, last_member;
    role role;
} vertex;

typedef struct {
    int32_t n, inner, least;
    int32_t placed, unplaced_end; /* in `order` */
    int32_t left;                 /* the weight of all variables */
    int64_t used, room, comparison;
    vertex *v;
    int32_t *lists, *by_degree, *by_hash, *order;
    int64_t *seen; /* by that comparison of lists */
} quotient;

static int32_t *list_of(const quotient *q, int32_t i)
{
    return q->lists + q->v[i].at;
}

static void enqueue(quotient *q, int32_t i)
{
    vertex *v = &q->v[i];
    if (i >= q->inner) return;
    v->previous = NONE;
    v->next = q->by_degree[v->degree];
    if (v->next != NONE) q->v[v->next].previous = i;
    q->by_degree[v->degree] = i;
    if (v->degree < q->least) q->least = v->degree;
}

static void dequeue(quotient *q, int32_t i)
{
    const vertex *v = &q->v[i];
    if (i >= q->inner) return;
    *(v->previous == NONE ? &q->by_degree[v->degree] : &q->v[v->previous].next) = v->next;
    if (v->next != NONE) q->v[v->next].previous = v->previous;
}

static void place(quotient *q, int32_t i, role becomes)
{
    for (int32_t m = i; m != NONE; m = q->v[m].next_member) q->order[q->placed++] = m;
    q->left -= q->v[i].weight;
    q->v[i].role = becomes;
}

/* Each live list trades its first entry for its owner's name, so that one sweep can find it. */
static void close_gaps(quotient *q)
{
    for (int32_t i = 0; i < q->n; i++) {
        if (q->v[i].role == GONE || q->v[i].length == 0) continue;
        int32_t *first = list_of(q, i);
        q->v[i].at = *first;
        *first = ~i;
    }
    int64_t to = 0;
    for (int64_t from = 0; from < q->used; from++) {
        if (q->lists[from] >= 0) continue;
        vertex *owner = &q->v[~q->lists[from]];
        q->lists[from] = (int32_t)owner->at;
        owner->at = to;
        for (int32_t k = 0; k < owner->length; k++) q->lists[to++] = q->lists[from + k];
        from += owner->length - 1;
    }
    q->used = to;
}

static void add_to_clique(quotient *q, int32_t p, const int32_t *list, int32_t count)
{
    for (int32_t k = 0; k < count; k++) {
        vertex *v = &q->v[list[k]];
        if (v->role != VARIABLE || v->pivot == p) continue;
        v->pivot = p;
        dequeue(q, list[k]);
        q->lists[q->used++] = list[k];
    }
}

/* Turns p into an element, which absorbs those that it lay in. */
static void form_clique(quotient *q, int32_t p)
{
    vertex *pivot = &q->v[p];
    if (q->used + q->left > q->room) close_gaps(q);
    place(q, p, ELEMENT);
    const int32_t *list = list_of(q, p);
    pivot->at = q->used;
    for (int32_t k = 0; k < pivot->elements; k++) {
        add_to_clique(q, p, list_of(q, list[k]), q->v[list[k]].length);
        q->v[list[k]].role = GONE;
    }
    add_to_clique(q, p, list + pivot->elements, pivot->length - pivot->elements);
    pivot->length = (int32_t)(q->used - pivot->at);
}

static void subtract_from_elements(quotient *q, int32_t p, int32_t i)
{
    const int32_t *list = list_of(q, i), elements = q->v[i].elements, weight = q->v[i].weight;
    for (int32_t k = 0; k < elements; k++) {
        vertex *e = &q->v[list[k]];
        e->outside = (e->pivot == p ? e->outside : e->degree) - weight;
        e->pivot = p;
    }
}

/* Drops from i's list what the clique now covers, and bounds i's degree outside the clique. The
 * list loses at least p or an absorbed element, so the new element fits. */
static void prune(quotient *q, int32_t p, int32_t i)
{
    vertex *v = &q->v[i];
    int32_t *list = list_of(q, i), kept = 0;
    int64_t degree = 0;
    uint32_t hash = 0;
    for (int32_t k = 0; k < v->elements; k++) {
        vertex *e = &q->v[list[k]];
        if (e->outside == 0) e->role = GONE;
        if (e->role == GONE) continue;
        degree += e->outside;
        hash += (uint32_t)(list[kept++] = list[k]);
    }
    const int32_t elements = kept;
    for (int32_t k = v->elements; k < v->length; k++) {
        const vertex *other = &q->v[list[k]];
        if (other->role != VARIABLE || other->pivot == p) continue;
        degree += other->weight;
        hash += (uint32_t)(list[kept++] = list[k]);
    }
    if (kept == 0 && i < q->inner) { /* it lies in the clique alone, and fills nothing */
        place(q, i, GONE);
        return;
    }
    list[kept] = list[elements];
    list[elements] = list[0];
    list[0] = p;
    v->elements = elements + 1;
    v->length = kept + 1;
    v->degree = (int32_t)spx_min(v->degree, degree);
    v->previous = (int32_t)(hash % (uint32_t)q->n);
    v->next = q->by_hash[v->previous];
    q->by_hash[v->previous] = i;
}

/* Merges into i the later variables of its hash chain that have the same list. */
static void merge_equals(quotient *q, int32_t i)
{
    vertex *v = &q->v[i];
    q->comparison++;
    for (int32_t k = 0; k < v->length; k++) q->seen[list_of(q, i)[k]] = q->comparison;
    for (int32_t j = v->next; j != NONE; j = q->v[j].next) {
        vertex *other = &q->v[j];
        bool same = other->role == VARIABLE && other->length == v->length &&
                    (j < q->inner) == (i < q->inner);
        for (int32_t k = 0; same && k < v->length; k++)
            same = q->seen[list_of(q, j)[k]] == q->comparison;
        if (!same) continue;
        other->role = GONE;
        v->weight += other->weight;
        q->v[v->last_member].next_member = j;
        v->last_member = other->last_member;
    }
}

static void merge_chain_of(quotient *q, int32_t i)
{
    if (q->v[i].role != VARIABLE) return;
    int32_t *chain = &q->by_hash[q->v[i].previous];
    for (int32_t j = *chain; j != NONE && q->v[j].next != NONE; j = q->v[j].next)
        if (q->v[j].role == VARIABLE) merge_equals(q, j);
    *chain = NONE;
}

static void eliminate(quotient *q, int32_t p)
{
    vertex *pivot = &q->v[p];
    dequeue(q, p);
    form_clique(q, p);
    int32_t *clique = list_of(q, p), kept = 0;
    for (int32_t k = 0; k < pivot->length; k++) subtract_from_elements(q, p, clique[k]);
    for (int32_t k = 0; k < pivot->length; k++) prune(q, p, clique[k]);
    for (int32_t k = 0; k < pivot->length; k++) merge_chain_of(q, clique[k]);

    pivot->degree = 0;
    for (int32_t k = 0; k < pivot->length; k++) {
        if (q->v[clique[k]].role != VARIABLE) continue;
        pivot->degree += q->v[clique[k]].weight;
        clique[kept++] = clique[k];
    }
    pivot->length = kept;
    q->used = pivot->at + kept;
    for (int32_t k = 0; k < kept; k++) {
        vertex *v = &q->v[clique[k]];
        v->degree = (int32_t)spx_min((int64_t)v->degree + pivot->degree, q->left) - v->weight;
        enqueue(q, clique[k]);
    }
}

/* Dense rows would be visited at every step. They are set aside, and come last. */
static void begin(quotient *q, const spx_fill_graph *graph)
{
    const double dense = fmax(16, 10 * sqrt(q->n));
    memcpy(q->lists, graph->adjacent, (size_t)q->used * sizeof *q->lists);
    for (int32_t i = 0; i < q->n; i++) q->by_hash[i] = NONE;
    for (int32_t degree = 0; degree < q->left; degree++) q->by_degree[degree] = NONE;
    for (int32_t i = 0; i < q->n; i++) {
        const int32_t length = (int32_t)(graph->start[i + 1] - graph->start[i]);
        int32_t degree = graph->weight ? 0 : length;
        for (int32_t k = 0; graph->weight && k < length; k++)
            degree += graph->weight[graph->adjacent[graph->start[i] + k]];
        q->v[i] = (vertex){.at = graph->start[i],
                           .length = length,
                           .weight = spx_vertex_weight(graph, i),
                           .degree = degree,
                           .pivot = NONE,
                           .next_member = NONE,
                           .last_member = i,
                           .role = length > dense ? GONE : VARIABLE};
        if (length <= dense) {
            enqueue(q, i);
            continue;
        }
        q->left -= q->v[i].weight;
        if (i < q->inner) q->order[--q->unplaced_end] = i;
    }
}

static sprax_status eliminate_all(quotient *q)
{
    enum { STEPS_A_POLL = 1024 };
    for (int32_t step = 0; q->placed < q->unplaced_end; step++) {
        if (step % STEPS_A_POLL == 0) SPX_TRY(spx_poll_interrupt());
        while (q->by_degree[q->least] == NONE) q->least++;
        eliminate(q, q->by_degree[q->least]);
    }
    return SPRAX_OK;
}

sprax_status spx_minimum_degree(const spx_fill_graph *graph, int32_t inner, int32_t *order)
{
    int32_t total = 0;
    for (int32_t i = 0; i < graph->n; i++) total += spx_vertex_weight(graph, i);
    const int64_t n = graph->n, edges = graph->start[n], room = edges + edges / 2 + 2 * n + total;
    quotient q = {.n = graph->n,
                  .inner = inner,
                  .unplaced_end = inner,
                  .left = total,
                  .used = edges,
                  .room = room,
                  .v = spx_alloc(n, sizeof *q.v),
                  .lists = spx_alloc(room + n + total, sizeof *q.lists),
                  .order = order,
                  .seen = spx_alloc_zeroed(n, sizeof *q.seen)};
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (q.v && q.lists && q.seen) {
        q.by_hash = q.lists + room;
        q.by_degree = q.by_hash + n;
        begin(&q, graph);
        status = eliminate_all(&q);
    }
    spx_free(q.v);
    spx_free(q.lists);
    spx_free(q.seen);
    return status;
}
