/* Choosing the ranks that a shared square matrix's rows should live on. */
#ifndef SPX_LINALG_RANKS_PARTITION_H
#define SPX_LINALG_RANKS_PARTITION_H

#include "linalg/matrix.h"
#include "tune/partition/methods.h"
#include "tune/profile.h"

#include <sprax/partition.h>

/* A better distribution for this many products, moving included, by the `partition` option; or NULL
 * where the present one will do. It times nothing, and keeps the `node_size` consecutive rows of a
 * node together. `why` receives one line, the same on every rank. Collective. */
sprax_status spx_partition_choose(const sprax_matrix *a, const sprax_options *options,
                                  int64_t expected_products, int node_size,
                                  sprax_distribution **better, char *why, size_t why_size);

/* The graph of a matrix with entries. Where a square one's columns lie otherwise than its rows, it
 * is that of *copy, which the caller destroys even after a failure. Collective. */
sprax_status spx_matrix_graph(const sprax_matrix *a, int node_size, spx_graph *g,
                              sprax_matrix **copy);

/* Shares that sum to 1, for spx_free, from weights that are checked; NULL stands for equal ones. */
sprax_status spx_partition_shares(int parts, const double *weights, double **shares);

/* Rank 0's profile, so that all ranks decide alike. Collective. */
sprax_status spx_shared_rates(const sprax_comm *comm, const sprax_options *options,
                              spx_rates *rates, char origin[SPX_NOTE_ROOM]);

/* Those of its communicator, even where it is replicated. */
int spx_matrix_ranks(const sprax_matrix *a);

/* A request, checked and with its defaults filled in, and the graph whose rows it divides. */
typedef struct {
    const sprax_matrix *matrix; /* the caller's, or `transposed` */
    spx_graph graph;
    spx_partition_method method;
    spx_parts parts;
    sprax_matrix *transposed, *copy;
} spx_partition_job;

/* Close it even after a failure. Collective. */
sprax_status spx_partition_open(const sprax_matrix *a, const sprax_partition_request *request,
                                spx_partition_job *job);
void spx_partition_close(spx_partition_job *job);

#endif
