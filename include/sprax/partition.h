/* Dividing a matrix's rows or columns into parts, one for each rank.
 *
 * The methods:
 *
 *   block      consecutive rows, equally many
 *   balanced   consecutive rows, with equally many entries
 *   cyclic     row i in part i mod parts
 *   sgbnz      S-GBNZ: the most even numbers of entries, wherever the rows lie
 *   metis      few entries between parts, by METIS; square matrices only
 *   clusters   nearly as few, many times sooner, with or without METIS; square matrices only
 *
 * On a shared matrix every call is collective, and all ranks pass the same request. */
#ifndef SPRAX_PARTITION_H
#define SPRAX_PARTITION_H

#include <sprax/ranks.h>

#define SPRAX_MAX_PARTS (1 << 20)

/* All zeros asks for the defaults. */
typedef struct {
    const char *method;    /* by default clusters, or balanced where the matrix is not square */
    int parts;             /* by default the matrix's ranks */
    const double *weights; /* each part's speed, for unequal ranks; block and cyclic refuse them */
    int node_size;         /* so many consecutive rows stay together */
    bool by_columns;       /* divide the columns in place of the rows */
} sprax_partition_request;

/* The part of each row, or column, that this rank has. */
SPRAX_API sprax_status sprax_partition(const sprax_matrix *a,
                                       const sprax_partition_request *request, int *part);

/* The same with a part for each rank, for sprax_matrix_redistribute. */
SPRAX_API sprax_status sprax_partition_distribution(const sprax_matrix *a,
                                                    const sprax_partition_request *request,
                                                    sprax_distribution **d);

#endif
