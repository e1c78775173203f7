/* Between distribution.c and index_set.c. */
#ifndef SPX_COMM_INDEX_SET_H
#define SPX_COMM_INDEX_SET_H

#include "comm/distribution.h"

/* A distribution with `count` indices on this rank. After a failure *d may be left for
 * spx_distribution_finish, which ends the collective call and hands it over or destroys it. */
sprax_status spx_distribution_start(const sprax_comm *comm, spx_distribution_kind kind,
                                    int64_t count, sprax_distribution **d);
sprax_status spx_distribution_finish(const sprax_comm *comm, sprax_status status,
                                     sprax_distribution *made, sprax_distribution **d);

int64_t spx_index_set_find(const sprax_distribution *d, int64_t global);
sprax_status spx_index_set_places(const sprax_distribution *d, int64_t count,
                                  const int64_t *indices, int64_t *places);
sprax_status spx_index_set_indices(const sprax_distribution *d, int64_t count,
                                   const int64_t *places, int64_t *indices);

#endif
