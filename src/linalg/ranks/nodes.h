/* The nodes of a matrix that ranks may share: runs of unknowns with consecutive global indices. */
#ifndef SPX_LINALG_RANKS_NODES_H
#define SPX_LINALG_RANKS_NODES_H

#include "linalg/matrix.h"

/* spx_node_size_of (format/nodes.h) for a square matrix on any distribution. Collective. */
sprax_status spx_matrix_node_size(const sprax_matrix *a, int *size);

/* A distribution close to `rows` in which each node's unknowns are neighbours on one rank; or NULL
 * where they are already. `size` divides the number of rows. Collective. */
sprax_status spx_distribution_join_nodes(const sprax_distribution *rows, int size,
                                         sprax_distribution **joined);

/* The distribution of the nodes themselves, where they are whole. Collective. */
sprax_status spx_distribution_of_nodes(const sprax_distribution *rows, int size,
                                       sprax_distribution **nodes);

#endif
