/* Nested dissection (George 1973), a level of pieces at a time, which threads share. Small pieces
 * are ordered by minimum degree, with the separators around them as a halo (Pellegrini, Roman and
 * Amestoy 2000). No edge joins two pieces, so the work on one never meets the work on another. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "solve/direct/order/order.h"
#include "solve/direct/order/separator.h"

#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { UNSEEN = -1, OUTSIDE = -2 };

/* The vertices order[begin, end). */
typedef struct {
    int32_t begin, end;
    double width; /* of the separators around it; 0 for the whole */
    bool final, like_a_grid;
} piece;

typedef struct {
    const spx_fill_graph *graph;
    int32_t *order;
    int32_t *local;         /* a vertex's number within its piece; OUTSIDE on a separator */
    double weight;          /* of an operation */
    piece *pieces, *halves; /* two halves for each piece */
    int64_t count;
    atomic_llong next;
    _Atomic sprax_status status;
} dissection;

static int64_t ends_in(const dissection *d, piece p)
{
    int64_t ends = 0;
    for (int32_t k = p.begin; k < p.end; k++)
        ends += d->graph->start[d->order[k] + 1] - d->graph->start[d->order[k]];
    return ends;
}

/* Numbers the piece by a breadth-first search from its last vertex, which an earlier search has
 * left on its rim. `vertex` receives the new order, and has room for one more. */
static void extract(const dissection *d, piece p, int32_t *vertex, spx_fill_graph *own)
{
    const spx_fill_graph *graph = d->graph;
    int32_t *local = d->local, tail = 0, root = p.end;
    int64_t count = 0;
    for (int32_t k = p.begin; k < p.end; k++) local[d->order[k]] = UNSEEN;
    for (int32_t head = 0; head < own->n; head++) {
        while (head == tail)
            if (local[d->order[--root]] == UNSEEN) local[vertex[tail++] = d->order[root]] = head;
        const int32_t v = vertex[head];
        if (head + 4 < tail) __builtin_prefetch(graph->adjacent + graph->start[vertex[head + 4]]);
        for (int64_t e = graph->start[v], end = graph->start[v + 1]; e < end; e++) {
            const int32_t u = graph->adjacent[e], known = local[u];
            if (known == OUTSIDE) continue;
            vertex[tail] = u;
            own->adjacent[count++] = local[u] = known == UNSEEN ? tail : known;
            tail += known == UNSEEN;
        }
        own->weight[head] = spx_vertex_weight(graph, v);
        own->start[head + 1] = count;
    }
}

/* A piece's operations go as the cube of its width, and the time to cut it as its size. */
static bool repays_cutting(const dissection *d, piece p)
{
    enum { SMALLEST = 64 };
    const double cube_for_size = p.like_a_grid ? 10 : 60;
    if (p.final || p.end - p.begin < SMALLEST) return false;
    return p.width == 0 ||
           d->weight * p.width * p.width * p.width >
               cube_for_size * (double)(ends_in(d, p) + 4 * (int64_t)(p.end - p.begin));
}

/* An uneven cut stands for the even one of equal ratio. A cut between components says nothing of
 * their width, so they are taken for cubes. */
static double width_after(piece p, const spx_cut *cut, int side)
{
    const double most_narrowing = 0.6;
    const double share = cut->weight[side] / ((double)cut->weight[0] + cut->weight[1]);
    if (cut->weight[SPX_SEPARATOR] == 0) return pow(cut->weight[side], 2.0 / 3);
    const double even = cut->weight[SPX_SEPARATOR] / (4 * share * (1 - share));
    return sqrt(2 * share) * fmax(even, most_narrowing * p.width);
}

/* Puts one side first, then the other, then the separator. A very uneven cut is refused, since
 * such cuts could go on for long. */
static void separate(const dissection *d, piece p, const int32_t *vertex, const spx_cut *cut,
                     piece halves[2])
{
    const int32_t n = p.end - p.begin;
    int32_t count[3] = {0};
    for (int32_t k = 0; k < n; k++) count[cut->side[k]]++;
    int32_t at[3] = {p.begin, p.begin + count[0], p.begin + count[0] + count[1]};
    const bool poor = spx_min(count[0], count[1]) < n / 32;
    if (poor) {
        halves[0] = (piece){p.begin, p.end, .final = true};
        return;
    }
    for (int side = 0; side < 2; side++)
        halves[side] = (piece){at[side], at[side + 1], width_after(p, cut, side),
                               .like_a_grid = cut->is_level};
    for (int32_t k = 0; k < n; k++) {
        d->order[at[cut->side[k]]++] = vertex[k];
        if (cut->side[k] == SPX_SEPARATOR) d->local[vertex[k]] = OUTSIDE;
    }
}

static sprax_status cut_piece(const dissection *d, piece p, piece halves[2])
{
    const double usual_narrowing = 0.8;
    const int32_t n = p.end - p.begin;
    spx_fill_graph own;
    sprax_status status = spx_fill_graph_allocate(n, ends_in(d, p), &own);
    int32_t *vertex = spx_alloc(n + 1, sizeof *vertex);
    spx_cut cut = {.side = spx_alloc(n, 1)};
    if (!vertex || !cut.side) status = SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) {
        extract(d, p, vertex, &own);
        if (p.width == 0) { /* no earlier search has found the rim */
            memcpy(d->order + p.begin, vertex, (size_t)n * sizeof *vertex);
            extract(d, p, vertex, &own);
        }
        status = spx_find_cut(&own, p.like_a_grid ? usual_narrowing * p.width : 0, &cut);
    }
    if (status == SPRAX_OK) separate(d, p, vertex, &cut, halves);
    spx_fill_graph_free(&own);
    spx_free(vertex);
    spx_free(cut.side);
    return status;
}

/* The piece's lists, in which vertices of the halo follow its own. `in_halo` holds their numbers,
 * and otherwise zeros. Their `start` counts their neighbours, two places ahead. */
static void list_inner(const dissection *d, piece p, int32_t *in_halo, int32_t *vertex,
                       spx_fill_graph *own)
{
    const spx_fill_graph *graph = d->graph;
    const int32_t inner = own->n = p.end - p.begin;
    int64_t count = 0;
    for (int32_t k = 0; k < inner; k++) d->local[vertex[k] = d->order[p.begin + k]] = k;
    for (int32_t k = 0; k < inner; k++) {
        for (int64_t e = graph->start[vertex[k]]; e < graph->start[vertex[k] + 1]; e++) {
            const int32_t u = graph->adjacent[e];
            if (d->local[u] == OUTSIDE && !in_halo[u]) {
                vertex[in_halo[u] = own->n++] = u;
                own->start[own->n + 1] = 0;
            }
            if (d->local[u] == OUTSIDE) own->start[in_halo[u] + 2]++;
            own->adjacent[count++] = d->local[u] == OUTSIDE ? in_halo[u] : d->local[u];
        }
        own->start[k + 1] = count;
    }
    for (int32_t k = 0; k < own->n; k++) {
        own->weight[k] = spx_vertex_weight(graph, vertex[k]);
        in_halo[vertex[k]] = 0;
    }
}

static void list_halo(int32_t inner, spx_fill_graph *own)
{
    int64_t *end = own->start + 1;
    end[inner] = own->start[inner];
    for (int32_t k = inner; k < own->n; k++) end[k + 1] += end[k];
    for (int32_t k = 0; k < inner; k++)
        for (int64_t e = own->start[k]; e < own->start[k + 1]; e++)
            if (own->adjacent[e] >= inner) own->adjacent[end[own->adjacent[e]]++] = k;
}

static sprax_status order_piece(const dissection *d, piece p, int32_t *in_halo)
{
    const int64_t inner = p.end - p.begin, ends = ends_in(d, p);
    const int32_t most = (int32_t)spx_min(inner + ends, d->graph->n);
    spx_fill_graph own;
    sprax_status status = spx_fill_graph_allocate(most, 2 * ends, &own);
    int32_t *vertex = spx_alloc(most, sizeof *vertex), *order = d->order + p.begin;
    if (!vertex) status = SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) {
        list_inner(d, p, in_halo, vertex, &own);
        list_halo((int32_t)inner, &own);
        status = spx_minimum_degree(&own, (int32_t)inner, order);
    }
    for (int32_t k = 0; status == SPRAX_OK && k < inner; k++) order[k] = vertex[order[k]];
    spx_fill_graph_free(&own);
    spx_free(vertex);
    return status;
}

static void take_pieces(void *data, spx_part part)
{
    (void)part;
    dissection *d = data;
    int32_t *in_halo = NULL;
    for (int64_t k; d->status == SPRAX_OK && (k = d->next++) < d->count;) {
        const piece p = d->pieces[k];
        sprax_status status = SPRAX_ERROR_MEMORY;
        if (repays_cutting(d, p))
            status = cut_piece(d, p, d->halves + 2 * k);
        else if (in_halo || (in_halo = spx_alloc_zeroed(d->graph->n, sizeof *in_halo)))
            status = order_piece(d, p, in_halo);
        if (status != SPRAX_OK) d->status = status;
    }
    spx_free(in_halo);
}

/* Replaces the pieces by their halves. */
static sprax_status take_level(dissection *d)
{
    d->halves = spx_alloc_zeroed(2 * d->count, sizeof *d->halves);
    if (!d->halves) return SPRAX_ERROR_MEMORY;
    d->next = 0;
    const int parts = (int)spx_min(d->count, spx_parts_for(8 * d->graph->start[d->graph->n]));
    spx_parallel_for(parts, parts, take_pieces, d);
    int64_t count = 0;
    for (int64_t k = 0; k < 2 * d->count; k++)
        if (d->halves[k].end > d->halves[k].begin) d->halves[count++] = d->halves[k];
    spx_free(d->pieces);
    d->pieces = d->halves;
    d->count = count;
    return d->status == SPRAX_ERROR_MEMORY ? spx_fail_memory() : d->status;
}

sprax_status spx_nested_dissection(const spx_fill_graph *graph, double weight, int32_t *order)
{
    dissection d = {.graph = graph,
                    .order = order,
                    .local = spx_alloc(graph->n, sizeof *d.local),
                    .weight = weight,
                    .pieces = spx_duplicate(&(piece){.end = graph->n}, 1, sizeof(piece)),
                    .count = 1};
    sprax_status status = d.local && d.pieces ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    for (int32_t k = 0; k < graph->n; k++) order[k] = k;
    while (status == SPRAX_OK && d.count > 0) status = take_level(&d);
    spx_free(d.local);
    spx_free(d.pieces);
    return status;
}
