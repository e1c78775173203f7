/* Calling METIS (Karypis and Kumar 1998), which seeds and draws from rand(), and puts its own
 * handlers on two signals while it runs. */
#ifndef SPX_TUNE_PARTITION_METIS_H
#define SPX_TUNE_PARTITION_METIS_H

#include "tune/partition/clusters.h"

/* Around any call that reaches METIS: one thread at a time, and the process is left as it was. */
void spx_metis_enter(void);
void spx_metis_leave(void);

bool spx_metis_is_built_in(void);

/* Sets side[v] to 0 for that share of the load, and to 1 for the rest. */
sprax_status spx_metis_bisect(const spx_cell_graph *graph, double share, int32_t *side);

#endif
