/* Batches of kernels, and their replay. A small system's iteration is bound by its launches, and
 * makes the same ones each time. So launches are gathered until the host needs a result, and a
 * batch that has been seen before goes to the device as one graph. The caller locks. */
#ifndef SPX_RUNTIME_REPLAY_H
#define SPX_RUNTIME_REPLAY_H

#include "runtime/launch.h"

typedef struct spx_replay spx_replay;

sprax_status spx_replay_create(const sprax_device *device, void *stream, spx_replay **replay);
void spx_replay_destroy(spx_replay **replay);

/* False where the batch is full. */
bool spx_replay_add(spx_replay *replay, const sprax_launch *launch);

/* Queues the batch, and empties it even on failure. `replayed` is its size if it was a known one.
 */
sprax_status spx_replay_submit(spx_replay *replay, int64_t *replayed);

#endif
