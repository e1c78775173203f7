/* A matrix's pattern as the partitioners see it: this rank's rows, whose links lead to its own rows
 * or to ghosts. A matrix of one process is the case with no ghosts.
 *
 * An array of *marks* has an int32_t for each row and then one for each ghost. */
#ifndef SPX_TUNE_PARTITION_GRAPH_H
#define SPX_TUNE_PARTITION_GRAPH_H

#include "comm/exchange.h"
#include "format/csr.h"

typedef struct {
    spx_extent rows;
    const sprax_csr *local, *halo; /* `halo` is NULL on one process */
    const int64_t *ghost;
    const spx_exchange *exchange;
    bool square;   /* otherwise only the lengths of the rows mean anything */
    int node_size; /* so many consecutive rows stay together, and the first stands for them */
    int row_load;  /* what a row weighs beside its entries */
} spx_graph;

/* Some of a row's links: link k leads to marks[offset + col[k]]. */
typedef struct {
    const int32_t *col;
    int64_t count, offset;
} spx_links;

/* Side 0 is the links to this rank's rows, and side 1 those to ghosts. */
static inline spx_links spx_graph_links(const spx_graph *g, int side, int64_t row)
{
    const sprax_csr *a = side ? g->halo : g->local;
    if (!a) return (spx_links){0};
    return (spx_links){a->col + a->start[row], a->start[row + 1] - a->start[row],
                       side ? g->local->cols : 0};
}

static inline int64_t spx_graph_length(const spx_graph *g, int64_t row)
{
    return spx_graph_links(g, 0, row).count + spx_graph_links(g, 1, row).count;
}

/* Whether the rows lie on the ranks in the order of their indices. */
static inline bool spx_graph_is_in_order(const spx_graph *g)
{
    const sprax_distribution *d = g->rows.map;
    return !d || d->kind == SPX_REPLICATED || spx_distribution_is_consecutive(d);
}

static inline int64_t spx_graph_index(const spx_graph *g, int64_t row)
{
    return spx_global_index(g->rows, row);
}

static inline bool spx_graph_leads(const spx_graph *g, int64_t row)
{
    return g->node_size == 1 || spx_graph_index(g, row) % g->node_size == 0;
}

/* The load of the node that this row leads. */
static inline int64_t spx_graph_load(const spx_graph *g, int64_t row)
{
    return g->node_size * (spx_graph_length(g, row) + g->row_load);
}

/* The mark of a row that does not lead its node. */
enum { SPX_FOLLOWER = -1 };

int32_t *spx_graph_new_marks(const spx_graph *g);

/* Gives the ghosts their owners' marks. */
sprax_status spx_graph_share_marks(const spx_graph *g, int32_t *marks);

/* Gives each row its leader's mark. */
sprax_status spx_graph_follow_leaders(const spx_graph *g, int32_t *marks);

/* Whether each rank has whole nodes, in order. */
sprax_status spx_graph_has_whole_nodes(const spx_graph *g, bool *whole);

/* The parts wanted, and the share of the load for each. The shares sum to 1. */
typedef struct {
    int count;
    const double *share;
} spx_parts;

static inline double spx_parts_sum(spx_parts parts)
{
    double sum = 0;
    for (int p = 0; p < parts.count; p++) sum += parts.share[p];
    return sum;
}

#endif
