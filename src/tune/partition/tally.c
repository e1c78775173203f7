#include "tune/partition/tally.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"

#include <string.h>

enum { SAMPLED_A_PART = 8192 }; /* rows */

spx_balance spx_balance_of(const spx_tally *tally, int parts)
{
    spx_balance b = {.least = INT64_MAX};
    for (const spx_tally *t = tally; t < tally + parts; t++) {
        for (int k = 0; k < SPX_TALLY_COUNTS; k++)
            ((int64_t *)&b.sum)[k] += ((const int64_t *)t)[k];
        b.least = spx_min(b.least, t->entries);
        b.most = spx_max(b.most, t->entries);
    }
    b.imbalance = b.most ? (double)b.most * parts / (double)b.sum.entries - 1 : 0;
    return b;
}

sprax_status spx_tally_sum(const sprax_comm *comm, int parts, spx_tally *tally)
{
    return spx_comm_reduce_integers(comm, SPRAX_SUM, parts * SPX_TALLY_COUNTS, (int64_t *)tally);
}

sprax_status spx_tally_ranks(const spx_graph *g, spx_tally *tally)
{
    const sprax_comm *comm = g->rows.comm;
    memset(tally, 0, (size_t)comm->size * sizeof *tally);
    spx_tally *t = &tally[comm->rank];
    t->rows = g->rows.local;
    t->entries = spx_csr_entries(g->local);
    if (!g->halo) return SPRAX_OK;
    t->halo_entries = spx_csr_entries(g->halo);
    t->entries += t->halo_entries;
    t->halo_rows = spx_min(t->rows, t->halo_entries);
    t->ghosts = g->exchange->ghosts;
    t->sends = g->exchange->sends;
    for (int r = 0; r < comm->size; r++)
        t->neighbours += g->exchange->from[r + 1] > g->exchange->from[r];
    return spx_tally_sum(comm, comm->size, tally);
}

/* last_row[p] is the last row that was found to lead to part p. */
static void count_row(const spx_graph *g, const int32_t *part, int64_t row, int64_t weight,
                      int64_t *last_row, spx_tally *tally)
{
    spx_tally *t = &tally[part[row]];
    const int64_t before = t->halo_entries;
    for (int side = 0; side < 2; side++) {
        const spx_links links = spx_graph_links(g, side, row);
        for (int64_t k = 0; k < links.count; k++) {
            const int32_t other = part[links.offset + links.col[k]];
            if (other == part[row]) continue;
            t->halo_entries += weight;
            if (last_row[other] == row) continue;
            last_row[other] = row;
            t->sends += weight;
            tally[other].ghosts += weight;
        }
    }
    if (t->halo_entries > before) t->halo_rows += weight;
}

sprax_status spx_tally_estimate(const spx_graph *g, int parts, int32_t *part, spx_tally *tally)
{
    if (g->square) SPX_TRY(spx_graph_share_marks(g, part));
    int64_t *last_row = spx_alloc(parts, sizeof *last_row);
    if (!last_row) return SPRAX_ERROR_MEMORY;
    memset(last_row, -1, (size_t)parts * sizeof *last_row);
    memset(tally, 0, (size_t)parts * sizeof *tally);
    for (int64_t i = 0; i < g->rows.local; i++) {
        tally[part[i]].rows++;
        tally[part[i]].entries += spx_graph_length(g, i);
    }
    const int64_t stride = spx_max(g->rows.global / parts / SAMPLED_A_PART, 1);
    for (int64_t first = 0; first < g->rows.local && g->square; first += stride) {
        const int64_t i = first + (int64_t)(spx_scramble((uint64_t)first) % (uint64_t)stride);
        if (i < g->rows.local) count_row(g, part, i, stride, last_row, tally);
    }
    spx_free(last_row);
    SPX_TRY(spx_tally_sum(g->rows.comm, parts, tally));
    /* A compact part in space touches about 14 others, and a scattered one all. */
    for (spx_tally *t = tally; t < tally + parts; t++)
        t->neighbours =
            spx_min(spx_min(parts - 1, t->ghosts), 2 * t->halo_entries > t->entries ? parts : 14);
    return SPRAX_OK;
}
