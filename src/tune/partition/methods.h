/* The ways to partition rows, by name. */
#ifndef SPX_TUNE_PARTITION_METHODS_H
#define SPX_TUNE_PARTITION_METHODS_H

#include "tune/partition/graph.h"

typedef enum {
    SPX_BY_BLOCK,
    SPX_BY_BALANCED,
    SPX_BY_CYCLIC,
    SPX_BY_SGBNZ,
    SPX_BY_METIS,
    SPX_BY_CLUSTERS,
    SPX_PARTITION_METHODS
} spx_partition_method;

const char *spx_partition_name(spx_partition_method method);
sprax_status spx_partition_find(const char *name, spx_partition_method *method);

static inline bool spx_partition_takes_weights(spx_partition_method method)
{
    return method != SPX_BY_BLOCK && method != SPX_BY_CYCLIC;
}

/* Refuses a method that this build, or a matrix that is not square, cannot use. */
sprax_status spx_partition_check(spx_partition_method method, bool square);

/* Marks each row with its part. Collective. */
sprax_status spx_partition_rows(const spx_graph *g, spx_partition_method method, spx_parts parts,
                                int32_t *part);

/* The same with runs of the rows as they lie on the ranks, so that few leave their neighbours. */
sprax_status spx_partition_shift(const spx_graph *g, spx_parts parts, int32_t *part);

/* S-GBNZ on items of these loads. */
sprax_status spx_sgbnz(int64_t n, const int64_t *load, spx_parts parts, int32_t *part);

#endif
