/* Ranking the vertices of a graph by PageRank. Entry (i, j) is a link from i to j, with that
 * weight. The options that begin with pagerank_ apply, and max_iterations. */
#ifndef SPRAX_PAGERANK_H
#define SPRAX_PAGERANK_H

#include <sprax/solver.h>

typedef struct {
    bool converged;
    int64_t iterations;
    double change; /* the 1-norm of the last sweep's step */
    int64_t sinks; /* vertices with no link */
    double seconds;
    char format[SPRAX_NAME_SIZE];
    int ranks;
} sprax_ranking;

/* `scores` receives a new column of doubles, distributed as the graph's rows. `personalisation` is
 * such a column in any real type, whose shares say where a jump lands; NULL is every vertex alike.
 * Not converging is a result, as in a solve. */
SPRAX_API sprax_status sprax_pagerank(const sprax_matrix *graph,
                                      const sprax_vector *personalisation,
                                      const sprax_options *options, sprax_vector **scores,
                                      sprax_ranking *result);

/* The *count vertices with the highest scores, or all where there are fewer, on every rank. Of
 * equal scores the lower vertex comes first. */
SPRAX_API sprax_status sprax_pagerank_leaders(const sprax_vector *scores, int64_t *count,
                                              int64_t *vertices, double *their_scores);

#endif
