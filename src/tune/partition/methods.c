#include "tune/partition/methods.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "tune/partition/metis.h"

#include <string.h>

/* With so many cells, uneven ones cost little balance and their cut takes milliseconds. */
enum { FEWEST_CELLS = 2048, CELLS_A_PART = 128, MOST_CELLS = 1 << 21, LINKS_A_CELL = 48 };

/* A small graph gets fewer, so that its cut too is quicker than METIS's own. */
enum { NODES_A_CELL = 4, LEAST_A_PART = 32 };

/* The most of a shared graph that METIS sees, and of any: its indices have 32 bits. */
enum { GATHERED_LINKS = 1 << 25, MOST_LINKS = 1 << 27 };

const char *spx_partition_name(spx_partition_method method)
{
    static const char *const names[] = {"block", "balanced", "cyclic",
                                        "sgbnz", "metis",    "clusters"};
    return names[method];
}

sprax_status spx_partition_find(const char *name, spx_partition_method *method)
{
    for (*method = 0; *method < SPX_PARTITION_METHODS; ++*method)
        if (strcmp(name, spx_partition_name(*method)) == 0) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "there is no partition method '%.80s': choose from block, balanced, cyclic, "
                      "sgbnz, metis and clusters",
                      name);
}

sprax_status spx_partition_check(spx_partition_method method, bool square)
{
    if (method == SPX_BY_METIS && !spx_metis_is_built_in())
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "this build has no METIS: install libmetis-dev "
                                                   "and build again, or use the method 'clusters'");
    if (method >= SPX_BY_METIS && !square)
        return sprax_fail(SPRAX_ERROR_INPUT, "the partition method '%s' needs a square matrix",
                          spx_partition_name(method));
    return SPRAX_OK;
}

/* Each item goes to the part in whose stretch of the total load its middle lies. */
static sprax_status cut_in_order(const sprax_comm *comm, int64_t n, const int64_t *load,
                                 spx_parts parts, int32_t *part)
{
    int64_t own = 0, before = 0, total = 0;
    for (int64_t i = 0; i < n; i++) own += load[i];
    SPX_TRY(spx_count_shares(comm, own, &before, &total));
    double end = parts.share[0];
    for (int32_t i = 0, p = 0; i < n; before += load[i++]) {
        const double middle = (double)before + (double)load[i] / 2;
        while (p + 1 < parts.count && middle > end * (double)total) end += parts.share[++p];
        part[i] = p;
    }
    return SPRAX_OK;
}

/* Only the loads travel: a number for each row. */
static sprax_status sgbnz_on_one_rank(const sprax_comm *comm, int64_t n, const int64_t *load,
                                      spx_parts parts, int32_t *part)
{
    if (comm->size == 1) return spx_sgbnz(n, load, parts, part);
    spx_parcels all, own = {0};
    SPX_TRY(spx_comm_gather(comm, 0, sizeof *load, n, load, &all));
    int32_t *answers = spx_alloc(all.count, sizeof *answers);
    sprax_status status =
        answers ? spx_sgbnz(all.count, all.items, parts, answers) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK)
        status = spx_comm_all_to_all(comm, sizeof *answers, all.start, answers, &own);
    if (status == SPRAX_OK) memcpy(part, own.items, (size_t)n * sizeof *part);
    spx_parcels_free(&all);
    spx_parcels_free(&own);
    spx_free(answers);
    return status;
}

typedef sprax_status (*load_splitter)(const sprax_comm *comm, int64_t n, const int64_t *load,
                                      spx_parts parts, int32_t *part);

/* For rows that do not lie on the ranks in the order of their indices. */
static sprax_status split_by_index(const sprax_distribution *rows, const int64_t *load,
                                   load_splitter split, spx_parts parts, int32_t *part)
{
    sprax_distribution *blocks = NULL;
    spx_move *move = NULL;
    SPX_TRY(sprax_distribution_block(rows->comm, rows->global, &blocks));
    int64_t *ordered = spx_alloc(blocks->local, sizeof *ordered);
    int32_t *answers = spx_alloc(blocks->local, sizeof *answers);
    sprax_status status =
        ordered && answers ? spx_move_create(rows, blocks, &move) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = spx_move_items(move, SPX_FORWARD, sizeof *load, load, ordered);
    if (status == SPRAX_OK) status = split(rows->comm, blocks->local, ordered, parts, answers);
    if (status == SPRAX_OK)
        status = spx_move_items(move, SPX_BACKWARD, sizeof *part, answers, part);
    spx_move_destroy(&move);
    sprax_distribution_destroy(&blocks);
    spx_free(ordered);
    spx_free(answers);
    return status;
}

static sprax_status split_loads(const spx_graph *g, load_splitter split, bool by_index,
                                spx_parts parts, int32_t *part)
{
    const int64_t n = g->rows.local;
    int64_t *load = spx_alloc(n, sizeof *load);
    if (!load) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < n; i++) load[i] = spx_graph_leads(g, i) ? spx_graph_load(g, i) : 0;
    const bool in_order = !by_index || spx_graph_is_in_order(g);
    const sprax_status status = in_order ? split(g->rows.comm, n, load, parts, part)
                                         : split_by_index(g->rows.map, load, split, parts, part);
    spx_free(load);
    return status;
}

static void deal(const spx_graph *g, int64_t chunk, int parts, int32_t *part)
{
    for (int64_t i = 0; i < g->rows.local; i++)
        part[i] = (int32_t)(spx_graph_index(g, i) / g->node_size / chunk % parts);
}

static spx_cluster_effort effort_of(const spx_graph *g, spx_partition_method method, int parts)
{
    if (method == SPX_BY_METIS)
        return spx_extent_is_shared(g->rows)
                   ? (spx_cluster_effort){MOST_CELLS, GATHERED_LINKS, true}
                   : (spx_cluster_effort){MOST_LINKS / 4, MOST_LINKS, true};
    const int64_t ample = spx_min(FEWEST_CELLS + CELLS_A_PART * (int64_t)parts, MOST_CELLS);
    const int64_t nodes = g->rows.global / g->node_size;
    const int64_t cells = spx_min(
        ample, spx_max(nodes / NODES_A_CELL, FEWEST_CELLS / 2 + LEAST_A_PART * (int64_t)parts));
    return (spx_cluster_effort){cells, spx_min(LINKS_A_CELL * cells, GATHERED_LINKS),
                                spx_metis_is_built_in()};
}

sprax_status spx_partition_rows(const spx_graph *g, spx_partition_method method, spx_parts parts,
                                int32_t *part)
{
    SPX_TRY(spx_partition_check(method, g->square));
    const int64_t nodes = spx_max(g->rows.global / g->node_size, 1);
    if (method == SPX_BY_BLOCK || method == SPX_BY_CYCLIC || parts.count == 1) {
        deal(g, method == SPX_BY_BLOCK ? (nodes - 1) / parts.count + 1 : 1, parts.count, part);
        return SPRAX_OK;
    }
    if (method == SPX_BY_BALANCED)
        SPX_TRY(split_loads(g, cut_in_order, true, parts, part));
    else if (method == SPX_BY_SGBNZ)
        SPX_TRY(split_loads(g, sgbnz_on_one_rank, true, parts, part));
    else
        SPX_TRY(spx_partition_graph(g, parts, effort_of(g, method, parts.count), part));
    return spx_graph_follow_leaders(g, part);
}

sprax_status spx_partition_shift(const spx_graph *g, spx_parts parts, int32_t *part)
{
    SPX_TRY(split_loads(g, cut_in_order, false, parts, part));
    return spx_graph_follow_leaders(g, part);
}
