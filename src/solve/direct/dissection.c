/* Nested dissection by METIS (Karypis and Kumar 1998), reached through CHOLMOD. METIS cannot be
 * interrupted, so large graphs are cut here, one separator a call, and it orders only the pieces.
 */
#include "solve/direct/fill_order.h"

#ifdef SPX_HAVE_SUITESPARSE
#include "solve/direct/suitesparse.h"
#endif

#if defined(SPX_HAVE_SUITESPARSE) && !defined(NPARTITION)

#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/partition/metis.h"

#include <string.h>

enum { SEPARATOR = 2, DEEPEST = 64 };

typedef struct {
    const spx_fill_graph *graph;
    int32_t *order, *place, *moved;
    SuiteSparse_long *start, *adjacent, *answer; /* METIS's input and output */
    cholmod_common common;
    bool failed;
} dissection;

/* The graph among the vertices order[begin, end), as a triangle. */
static cholmod_sparse extract(const dissection *d, int32_t begin, int32_t end)
{
    int64_t count = 0;
    for (int32_t k = begin; k < end; k++) {
        d->start[k - begin] = count;
        for (int64_t e = d->graph->start[d->order[k]]; e < d->graph->start[d->order[k] + 1]; e++) {
            const int32_t other = d->place[d->graph->adjacent[e]];
            if (other >= begin && other < k) d->adjacent[count++] = other - begin;
        }
    }
    d->start[end - begin] = count;
    return (cholmod_sparse){.nrow = (size_t)(end - begin),
                            .ncol = (size_t)(end - begin),
                            .nzmax = (size_t)count,
                            .p = d->start,
                            .i = d->adjacent,
                            .stype = 1,
                            .itype = CHOLMOD_LONG,
                            .xtype = CHOLMOD_PATTERN,
                            .dtype = CHOLMOD_DOUBLE,
                            .packed = true};
}

static void run_metis(dissection *d, cholmod_sparse *piece, bool bisect)
{
    spx_metis_enter();
    d->failed = bisect ? cholmod_l_bisect(piece, NULL, 0, true, d->answer, &d->common) < 0
                       : !cholmod_l_metis(piece, NULL, 0, false, d->answer, &d->common);
    spx_metis_leave();
}

static void adopt_moved(const dissection *d, int32_t begin, int32_t end)
{
    memcpy(d->order + begin, d->moved, (size_t)(end - begin) * sizeof *d->order);
    for (int32_t k = begin; k < end; k++) d->place[d->order[k]] = k;
}

/* Puts one side first, then the other, then the separator. `ends` receives where each stops. */
static void separate(const dissection *d, int32_t begin, int32_t end, int32_t ends[3])
{
    int32_t count = 0;
    for (int side = 0; side <= SEPARATOR; side++) {
        for (int32_t k = begin; k < end; k++)
            if (d->answer[k - begin] == side) d->moved[count++] = d->order[k];
        ends[side] = begin + count;
    }
    adopt_moved(d, begin, end);
}

static sprax_status dissect(dissection *d, int32_t begin, int32_t end,
                            int depth) // NOLINT(misc-no-recursion)
{
    const size_t briefly_ordered = 400000; /* edges, and ten for each vertex */
    if (d->failed || end - begin < 2) return SPRAX_OK;
    SPX_TRY(spx_poll_interrupt());
    cholmod_sparse piece = extract(d, begin, end);
    const bool bisect = piece.nzmax + 10 * piece.nrow > briefly_ordered && depth < DEEPEST;
    run_metis(d, &piece, bisect);
    if (d->failed) return SPRAX_OK;
    if (!bisect) {
        for (int32_t k = 0; k < end - begin; k++) d->moved[k] = d->order[begin + d->answer[k]];
        adopt_moved(d, begin, end);
        return SPRAX_OK;
    }
    int32_t ends[3];
    separate(d, begin, end, ends);
    const bool lopsided = ends[0] == begin || ends[1] == ends[0];
    SPX_TRY(dissect(d, begin, ends[0], lopsided ? DEEPEST : depth + 1));
    return dissect(d, ends[0], ends[1], lopsided ? DEEPEST : depth + 1);
}

sprax_status spx_nested_dissection(const spx_fill_graph *graph, int32_t *order, bool *found)
{
    const int64_t n = graph->n;
    int32_t *place = spx_alloc(2 * n, sizeof *place);
    SuiteSparse_long *wide = spx_alloc(2 * n + 1 + graph->start[n] / 2, sizeof *wide);
    sprax_status status = SPRAX_ERROR_MEMORY;
    *found = false;
    if (place && wide) {
        dissection d = {graph,
                        order,
                        place,
                        place + n,
                        .answer = wide,
                        .start = wide + n,
                        .adjacent = wide + 2 * n + 1};
        for (int32_t k = 0; k < n; k++) order[k] = place[k] = k;
        spx_cholmod_start(&d.common);
        status = dissect(&d, 0, graph->n, 0);
        cholmod_l_finish(&d.common);
        *found = !d.failed;
    }
    spx_free(place);
    spx_free(wide);
    return status;
}

#else

sprax_status spx_nested_dissection(const spx_fill_graph *graph, int32_t *order, bool *found)
{
    (void)graph, (void)order;
    *found = false;
    return SPRAX_OK;
}

#endif
