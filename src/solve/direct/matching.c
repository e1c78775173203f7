/* Maximum-product matching and its scaling (Olschowka and Neumaier 1996; Duff and Koster 2001), by
 * shortest augmenting paths. Costs are logarithms rounded to eighths of an octave: the arithmetic
 * is exact, and the many ties end searches early. */
#include "solve/direct/matching.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/csr.h"
#include "solve/direct/frame.h"
#include "solve/direct/order/graph.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { OCTAVE = 8, ABSENT = INT16_MAX, NONE = -1, WIDEST_SCALE = 200 * OCTAVE };

#define UNREACHED INT64_MAX
#define DEAD INT64_MIN /* a failed search reached this column, so no path will ever use it */

typedef struct {
    int64_t distance;
    int32_t col;
} waypoint;

/* cost - u - v is never negative, and is zero for matched entries. */
typedef struct {
    const sprax_csr *a;
    int16_t *cost;
    int64_t *u, *v, *distance;
    int32_t *row_of, *col_of, *reached_from, *reached;
    waypoint *heap;
    int64_t heap_size, reached_count;
} matching;

/* -log2(size) in eighths, from the exponent and the first three bits of the fraction. */
static int16_t cost_of(double size)
{
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    return (int16_t)(size == 0 ? ABSENT : 1023 * OCTAVE - (int)(bits >> 49));
}

static int64_t slack(const matching *m, int32_t i, int64_t k)
{
    return m->cost[k] == ABSENT ? UNREACHED : m->cost[k] - m->u[i] - m->v[m->a->col[k]];
}

static void start_duals(matching *m)
{
    const sprax_csr *a = m->a;
    for (int32_t j = 0; j < a->rows; j++) {
        m->v[j] = ABSENT;
        m->distance[j] = UNREACHED;
        m->row_of[j] = m->col_of[j] = NONE;
    }
    for (int32_t i = 0; i < a->rows; i++) {
        m->u[i] = ABSENT;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            m->cost[k] = cost_of(spx_entry_size(a->value, a->type != SPRAX_DOUBLE, k));
            m->u[i] = spx_min(m->u[i], m->cost[k]);
        }
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            if (m->cost[k] != ABSENT)
                m->v[a->col[k]] = spx_min(m->v[a->col[k]], m->cost[k] - m->u[i]);
    }
}

static void match_greedily(matching *m, bool diagonal_only)
{
    const sprax_csr *a = m->a;
    for (int32_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1] && m->col_of[i] == NONE; k++) {
            const int32_t j = a->col[k];
            if ((diagonal_only && j != i) || m->row_of[j] != NONE || slack(m, i, k) != 0) continue;
            m->row_of[j] = i;
            m->col_of[i] = j;
        }
}

static void push(matching *m, waypoint item)
{
    int64_t at = m->heap_size++;
    for (; at > 0 && m->heap[(at - 1) / 2].distance > item.distance; at = (at - 1) / 2)
        m->heap[at] = m->heap[(at - 1) / 2];
    m->heap[at] = item;
}

static waypoint pop(matching *m)
{
    const waypoint nearest = m->heap[0], last = m->heap[--m->heap_size];
    int64_t at = 0;
    for (int64_t child = 1; child < m->heap_size; at = child, child = 2 * at + 1) {
        child += child + 1 < m->heap_size && m->heap[child + 1].distance < m->heap[child].distance;
        if (m->heap[child].distance >= last.distance) break;
        m->heap[at] = m->heap[child];
    }
    m->heap[at] = last;
    return nearest;
}

/* Extends the paths that reach row i at `distance`. `best` is the nearest unmatched column. */
static void relax(matching *m, int32_t i, int64_t distance, waypoint *best)
{
    for (int64_t k = m->a->start[i]; k < m->a->start[i + 1]; k++) {
        if (m->cost[k] == ABSENT) continue;
        const waypoint next = {distance + slack(m, i, k), m->a->col[k]};
        if (next.distance >= best->distance || next.distance >= m->distance[next.col]) continue;
        if (m->distance[next.col] == UNREACHED) m->reached[m->reached_count++] = next.col;
        m->distance[next.col] = next.distance;
        m->reached_from[next.col] = i;
        if (m->row_of[next.col] == NONE)
            *best = next;
        else
            push(m, next);
    }
}

static void augment_from(matching *m, int32_t root)
{
    waypoint best = {UNREACHED, NONE};
    m->heap_size = m->reached_count = 0;
    relax(m, root, 0, &best);
    while (m->heap_size > 0 && m->heap[0].distance < best.distance) {
        const waypoint next = pop(m);
        if (next.distance == m->distance[next.col])
            relax(m, m->row_of[next.col], next.distance, &best);
    }
    for (int64_t k = 0; k < m->reached_count; k++) {
        const int32_t j = m->reached[k];
        if (best.col != NONE && m->distance[j] < best.distance) {
            m->v[j] -= best.distance - m->distance[j];
            m->u[m->row_of[j]] += best.distance - m->distance[j];
        }
        m->distance[j] = best.col == NONE ? DEAD : UNREACHED;
    }
    if (best.col != NONE) m->u[root] += best.distance;
    for (int32_t j = best.col; j != NONE;) {
        const int32_t i = m->reached_from[j], released = m->col_of[i];
        m->row_of[j] = i;
        m->col_of[i] = j;
        j = released;
    }
}

/* Pairs off what is left, on the diagonal where possible. Returns whether anything was. */
static bool complete(matching *m)
{
    bool incomplete = false;
    for (int32_t i = 0; i < m->a->rows; i++) {
        incomplete |= m->col_of[i] == NONE;
        if (m->col_of[i] == NONE && m->row_of[i] == NONE) m->row_of[i] = m->col_of[i] = i;
    }
    for (int32_t i = 0, j = 0; i < m->a->rows; i++) {
        if (m->col_of[i] != NONE) continue;
        while (m->row_of[j] != NONE) j++;
        m->row_of[j] = i;
    }
    return incomplete;
}

static void write_scales(const matching *m, bool usable, double *row_scale, double *col_scale)
{
    for (int64_t i = 0; i < m->a->rows; i++)
        usable &= imaxabs(m->u[i]) < WIDEST_SCALE && imaxabs(m->v[i]) < WIDEST_SCALE;
    for (int64_t i = 0; i < m->a->rows; i++) {
        row_scale[i] = usable ? ldexp(1, (int)lrint((double)m->u[i] / OCTAVE)) : 1;
        col_scale[i] = usable ? ldexp(1, (int)lrint((double)m->v[i] / OCTAVE)) : 1;
    }
}

sprax_status spx_match_rows(const sprax_csr *a, int32_t *row_order, double *row_scale,
                            double *col_scale)
{
    const int64_t n = a->rows;
    int64_t *wide = spx_alloc(3 * n, sizeof *wide);
    int32_t *narrow = spx_alloc(3 * n, sizeof *narrow);
    int16_t *cost = spx_alloc(spx_csr_entries(a), sizeof *cost);
    waypoint *heap = spx_alloc(spx_csr_entries(a) + 1, sizeof *heap);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (wide && narrow && cost && heap) {
        matching m = {.a = a,
                      .cost = cost,
                      .u = wide,
                      .v = wide + n,
                      .distance = wide + 2 * n,
                      .row_of = row_order,
                      .col_of = narrow,
                      .reached_from = narrow + n,
                      .reached = narrow + 2 * n,
                      .heap = heap};
        start_duals(&m);
        match_greedily(&m, true);
        match_greedily(&m, false);
        status = SPRAX_OK;
        for (int32_t i = 0; i < n && status == SPRAX_OK; i++) {
            if (m.col_of[i] != NONE) continue;
            augment_from(&m, i);
            status = spx_poll_interrupt();
        }
        const bool perfect = !complete(&m);
        if (row_scale) write_scales(&m, perfect, row_scale, col_scale);
    }
    spx_free(wide);
    spx_free(narrow);
    spx_free(cost);
    spx_free(heap);
    return status;
}

static int64_t count_gaps(const sprax_csr *a)
{
    int64_t gaps = 0;
    const double far_smaller = 1e-6;
    for (int64_t i = 0; i < a->rows; i++) {
        double diagonal = 0, largest = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const double size = spx_entry_size(a->value, a->type != SPRAX_DOUBLE, k);
            diagonal = a->col[k] == i ? size : diagonal;
            largest = size > largest ? size : largest;
        }
        gaps += !(diagonal > far_smaller * largest);
    }
    return gaps;
}

sprax_status spx_inspect_diagonal(const sprax_csr *a, spx_diagonal_state *state)
{
    const double nearly_all = 0.9;
    const int64_t long_row = 16, gaps = count_gaps(a);
    double symmetry = 0;
    *state = SPX_FULL_DIAGONAL;
    if (gaps == 0) return SPRAX_OK;
    SPX_TRY(spx_pattern_symmetry(a, &symmetry));
    if (symmetry <= nearly_all)
        *state = SPX_GAPS_TO_MATCH;
    else
        *state =
            (double)gaps > nearly_all * (double)a->rows && spx_csr_entries(a) > long_row * a->rows
                ? SPX_HOLLOW
                : SPX_GAPS_IN_SYMMETRIC_PATTERN;
    return SPRAX_OK;
}
