/* The steps of a graph partition: nodes gather in cells, one rank cuts the graph of the cells, and
 * the borders are refined node by node. */
#ifndef SPX_TUNE_PARTITION_CLUSTERS_H
#define SPX_TUNE_PARTITION_CLUSTERS_H

#include "tune/partition/graph.h"

/* Marks each leader with one of *count cells, about as many as wanted, and the other rows as
 * followers. Ghosts are marked too. */
sprax_status spx_cells_grow(const spx_graph *g, int64_t wanted, int32_t *cell, int32_t *count);

/* Symmetric links without loops, whose values are floats. */
typedef struct {
    sprax_csr links;
    double *load;
} spx_cell_graph;

/* On rank 0, from a sample of at most about `most_links` links. Free it even after a failure. */
sprax_status spx_cell_graph_gather(const spx_graph *g, const int32_t *cell, int32_t cells,
                                   int64_t most_links, spx_cell_graph *graph);
void spx_cell_graph_free(spx_cell_graph *graph);

/* By METIS where that is built in and `with_metis` is set. */
sprax_status spx_cell_graph_cut(const spx_cell_graph *graph, spx_parts parts, bool with_metis,
                                int32_t *part);

/* Evens out the loads, and then moves the listed leaders to where most of their links lead. */
sprax_status spx_parts_refine(const spx_graph *g, spx_parts parts, int64_t count,
                              const int32_t *border, int32_t *part);

/* How much of the graph one rank may see. */
typedef struct {
    int64_t cells, links;
    bool with_metis;
} spx_cluster_effort;

/* Marks each leader with its part. */
sprax_status spx_partition_graph(const spx_graph *g, spx_parts parts, spx_cluster_effort effort,
                                 int32_t *part);

#endif
