/* How kernels get onto a stream: for the typed operations and the device formats. */
#ifndef SPX_RUNTIME_QUEUE_H
#define SPX_RUNTIME_QUEUE_H

#include "runtime/device_vector.h"
#include "runtime/launch.h"

/* The most groups of a kernel whose threads take items in turn. They fill a large GPU a few times
 * over, and leave the second stage of a sum little to do. */
enum { SPX_MOST_GROUPS = 4096 };

/* The groups for n items, at one a thread. */
int64_t spx_groups_for(int64_t n);

/* Queues the kernel. Unless `sum` is NULL, the groups' partial results are then merged
 * into it. They go to the stream's own SPX_MOST_GROUPS slots, unless the launch brings others. */
sprax_status spx_stream_launch(spx_stream *stream, sprax_launch launch, spx_slot *sum);

/* Writes what becomes of x or A x into a kernel's arguments. */
void spx_set_update(const void *x, const spx_update *update, spx_arguments *arguments);
void spx_set_smoothing(const void *x, const spx_smoothing *smoothing, spx_arguments *arguments);

#endif
