/* A graph's links, checked and weighed for PageRank. */
#ifndef SPX_SOLVE_GRAPH_LINKS_H
#define SPX_SOLVE_GRAPH_LINKS_H

#include "linalg/matrix.h"

/* The graph itself where it holds doubles and its weights count, or else such a copy. */
sprax_status spx_links_create(const sprax_matrix *graph, const sprax_options *options,
                              sprax_matrix **links);

/* The reciprocal of the weight that leaves each of this rank's vertices, or 0 for a sink. */
sprax_status spx_links_weigh(const sprax_matrix *links, double *reciprocal, int64_t *sinks);

#endif
