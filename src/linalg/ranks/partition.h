/* Choosing the ranks that a shared square matrix's rows should live on. */
#ifndef SPX_LINALG_RANKS_PARTITION_H
#define SPX_LINALG_RANKS_PARTITION_H

#include "linalg/matrix.h"

/* A better distribution for this many products, moving included, by the `partition` option; or NULL
 * where the present one will do. It times nothing, and keeps the `node_size` consecutive rows of a
 * node together. `why` receives one line, the same on every rank. Collective. */
sprax_status spx_partition_choose(const sprax_matrix *a, const sprax_options *options,
                                  int64_t expected_products, int node_size,
                                  sprax_distribution **better, char *why, size_t why_size);

#endif
