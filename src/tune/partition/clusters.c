/* A multilevel partition (Karypis and Kumar 1998) with one long step in place of many short ones.
 * Where the effort allows a cell for each node, it is METIS's own. */
#include "tune/partition/clusters.h"

#include "base/memory.h"
#include "base/status.h"

/* Twice the cell's part, plus 1 if it touches another part. */
static sprax_status judge_cells(const spx_cell_graph *graph, spx_parts parts, bool with_metis,
                                int32_t *verdict)
{
    const sprax_csr *a = &graph->links;
    SPX_TRY(spx_cell_graph_cut(graph, parts, with_metis, verdict));
    for (int64_t c = 0; c < a->rows; c++) verdict[c] *= 2;
    for (int64_t c = 0; c < a->rows; c++)
        for (int64_t k = a->start[c]; k < a->start[c + 1]; k++)
            verdict[c] |= verdict[c] / 2 != verdict[a->col[k]] / 2;
    return SPRAX_OK;
}

sprax_status spx_partition_graph(const spx_graph *g, spx_parts parts, spx_cluster_effort effort,
                                 int32_t *part)
{
    int32_t cells = 0;
    SPX_TRY(spx_cells_grow(g, effort.cells, part, &cells));
    int32_t *verdict = spx_alloc(cells, sizeof *verdict);
    int32_t *border = spx_alloc(g->rows.local, sizeof *border);
    spx_cell_graph graph = {0};
    sprax_status status = verdict && border
                              ? spx_cell_graph_gather(g, part, cells, effort.links, &graph)
                              : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK && g->rows.comm->rank == 0)
        status = judge_cells(&graph, parts, effort.with_metis, verdict);
    spx_cell_graph_free(&graph);
    if (status == SPRAX_OK)
        status = spx_comm_broadcast(g->rows.comm, 0, cells * (int64_t)sizeof *verdict, verdict);
    int64_t count = 0;
    for (int32_t i = 0; i < g->rows.local && status == SPRAX_OK; i++) {
        if (part[i] == SPX_FOLLOWER) continue;
        if (verdict[part[i]] % 2) border[count++] = i;
        part[i] = verdict[part[i]] / 2;
    }
    if (status == SPRAX_OK) status = spx_parts_refine(g, parts, count, border, part);
    spx_free(verdict);
    spx_free(border);
    return status;
}
