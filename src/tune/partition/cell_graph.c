/* The graph of the cells, on one rank. Its links are a sample of those that join cells, so that its
 * size is bounded whatever the matrix. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/partition/clusters.h"

#include <math.h>

/* One from a cell to itself carries load. */
typedef struct {
    int32_t from, to;
    float weight;
} cell_link;

/* Every `step`th link that is offered. When the room is full, the step doubles. */
typedef struct {
    cell_link *links;
    int64_t count, room, step, due;
} sample;

static void keep(sample *s, int32_t from, int32_t to)
{
    if (s->count == s->room) {
        s->count /= 2;
        s->step *= 2;
        for (int64_t k = 0; k < s->count; k++) s->links[k] = s->links[2 * k];
    }
    s->links[s->count++] = (cell_link){from, to, 0};
    s->due = s->step;
}

static void offer_row(const spx_graph *g, const int32_t *cell, int64_t row, sample *s)
{
    const int32_t mine = cell[row];
    for (int side = 0; side < 2; side++) {
        const spx_links links = spx_graph_links(g, side, row);
        for (int64_t k = 0; k < links.count; k++) {
            const int32_t other = cell[links.offset + links.col[k]];
            s->due -= (other != mine) & (other != SPX_FOLLOWER);
            if (s->due == 0) keep(s, mine, other);
        }
    }
}

/* Where cells are large and rows long, a few of the rows show how the cells touch. */
static int64_t row_stride(const spx_graph *g, int64_t entries, int64_t most_links)
{
    const int64_t leaders_entries = entries / g->node_size / g->node_size;
    const int64_t mean_links = leaders_entries * g->node_size / spx_max(g->rows.global, 1);
    return spx_max(1, spx_min(mean_links / 4, leaders_entries / most_links / 4));
}

static sprax_status draw(const spx_graph *g, const int32_t *cell, int32_t cells, int64_t most_links,
                         double *load, sample *s)
{
    const int64_t mine = spx_csr_entries(g->local) + (g->halo ? spx_csr_entries(g->halo) : 0);
    int64_t entries = mine;
    SPX_TRY(spx_comm_reduce_integers(g->rows.comm, SPRAX_SUM, 1, &entries));
    const double share = fmin(1, (double)most_links / (double)spx_max(entries, 1));
    const int64_t stride = row_stride(g, entries, most_links);
    *s = (sample){.room = (int64_t)(share * (double)mine) + 2, .step = 1, .due = 1};
    s->links = spx_alloc(s->room + spx_min(cells, g->rows.local), sizeof *s->links);
    if (!s->links) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0, due = 1; i < g->rows.local; i++) {
        if (i % (1 << 18) == 0) SPX_TRY(spx_poll_interrupt());
        if (cell[i] == SPX_FOLLOWER) continue;
        load[cell[i]] += (double)spx_graph_load(g, i);
        if (--due > 0) continue;
        due = stride;
        offer_row(g, cell, i, s);
    }
    for (int64_t k = 0; k < s->count; k++) s->links[k].weight = (float)s->step;
    for (int32_t c = 0; c < cells; c++)
        if (load[c] > 0) s->links[s->count++] = (cell_link){c, c, (float)load[c]};
    return SPRAX_OK;
}

/* Each cell's links as they were drawn, from its own rows. */
static sprax_status list_outward(const cell_link *links, int64_t count, int32_t cells, double *load,
                                 sprax_csr *a)
{
    SPX_TRY(spx_csr_allocate(SPRAX_FLOAT, cells, cells, count, a));
    for (int32_t c = 0; c < cells; c++) load[c] = 0, a->start[c] = 0;
    a->start[cells] = 0;
    for (const cell_link *l = links; l < links + count; l++) {
        if (l->from == l->to)
            load[l->from] += l->weight;
        else
            a->start[l->from]++;
    }
    for (int32_t c = 0; c < cells; c++) a->start[c + 1] += a->start[c];
    for (int64_t k = count - 1; k >= 0; k--) { /* backwards, so that links keep their order */
        if (links[k].from == links[k].to) continue;
        const int64_t place = --a->start[links[k].from];
        a->col[place] = links[k].to;
        ((float *)a->value)[place] = links[k].weight;
    }
    return spx_csr_canonicalise(a);
}

static sprax_status add_both_ways(const sprax_csr *a, const sprax_csr *t, sprax_csr *sum)
{
    SPX_TRY(spx_csr_allocate(SPRAX_FLOAT, a->rows, a->cols, 2 * spx_csr_entries(a), sum));
    const float *out = a->value, *in = t->value;
    float *weight = sum->value;
    for (int64_t c = 0, ka = 0, kt = 0, end = 0; c < a->rows; sum->start[++c] = end)
        for (; ka < a->start[c + 1] || kt < t->start[c + 1]; end++) {
            const int32_t ja = ka < a->start[c + 1] ? a->col[ka] : INT32_MAX;
            const int32_t jt = kt < t->start[c + 1] ? t->col[kt] : INT32_MAX;
            sum->col[end] = ja < jt ? ja : jt;
            weight[end] = (ja <= jt ? out[ka++] : 0) + (jt <= ja ? in[kt++] : 0);
        }
    return SPRAX_OK;
}

static sprax_status assemble(const cell_link *links, int64_t count, int32_t cells,
                             spx_cell_graph *graph)
{
    sprax_csr outward = {0}, inward = {0};
    sprax_status status = list_outward(links, count, cells, graph->load, &outward);
    if (status == SPRAX_OK) status = spx_csr_transpose(&outward, false, &inward);
    if (status == SPRAX_OK) status = add_both_ways(&outward, &inward, &graph->links);
    spx_csr_free(&outward);
    spx_csr_free(&inward);
    return status;
}

sprax_status spx_cell_graph_gather(const spx_graph *g, const int32_t *cell, int32_t cells,
                                   int64_t most_links, spx_cell_graph *graph)
{
    *graph = (spx_cell_graph){.load = spx_alloc_zeroed(cells, sizeof(double))};
    if (!graph->load) return SPRAX_ERROR_MEMORY;
    sample s = {0};
    spx_parcels all = {0};
    sprax_status status = draw(g, cell, cells, most_links, graph->load, &s);
    const sprax_comm *comm = g->rows.comm;
    if (status == SPRAX_OK && comm->size == 1) status = assemble(s.links, s.count, cells, graph);
    if (status == SPRAX_OK && comm->size > 1)
        status = spx_comm_gather(comm, 0, sizeof *s.links, s.count, s.links, &all);
    spx_free(s.links);
    if (status == SPRAX_OK && comm->size > 1 && comm->rank == 0)
        status = assemble(all.items, all.count, cells, graph);
    spx_parcels_free(&all);
    return status;
}

void spx_cell_graph_free(spx_cell_graph *graph)
{
    spx_csr_free(&graph->links);
    spx_free(graph->load);
    graph->load = NULL;
}
