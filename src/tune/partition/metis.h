/* Calling METIS (Karypis and Kumar 1998), which seeds and draws from rand(), and puts its own
 * handlers on two signals while it runs. */
#ifndef SPX_TUNE_PARTITION_METIS_H
#define SPX_TUNE_PARTITION_METIS_H

#include "tune/partition/clusters.h"

bool spx_metis_is_built_in(void);

/* By bisection for two parts, and otherwise by the k-way method. */
sprax_status spx_metis_cut(const spx_cell_graph *graph, spx_parts parts, int32_t *part);

#endif
