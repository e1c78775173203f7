/* Streams on a device: ordered queues of copies and kernels, with events.
 *
 * Memory comes from context->allocate, or pinned from context->device->allocate. The caller's own
 * device pointers need no wrapping: context->device->check_address vets one. Threads may share a
 * stream. */
#ifndef SPX_RUNTIME_STREAM_H
#define SPX_RUNTIME_STREAM_H

#include <sprax/plugin.h>

typedef struct spx_stream spx_stream;

/* The stream that a device context starts with. Its `upload` and `download` run on it, and wait. */
spx_stream *spx_context_stream(const sprax_context *context);

sprax_status spx_stream_create(const sprax_context *context, spx_stream **stream);

/* Waits for the stream's work first. */
void spx_stream_destroy(spx_stream **stream);

void *spx_stream_native(const spx_stream *stream);
sprax_status spx_stream_wait(spx_stream *stream);

/* Returns at once: the host's side must stay as it is until the stream has got there. */
sprax_status spx_stream_copy(spx_stream *stream, sprax_direction direction, const void *from,
                             size_t bytes, void *to);

/* Between these two calls, which nest, this thread's kernels are gathered for replay (replay.h).
 * A copy, an event, a wait or a free submits them. After a failure to gather, do not let go. */
sprax_status spx_stream_gather(spx_stream *stream);
sprax_status spx_stream_let_go(spx_stream *stream);
sprax_status spx_stream_submit(spx_stream *stream);

/* All zeros is an event that has happened. */
typedef struct {
    const sprax_device *device;
    void *native;
} spx_event;

sprax_status spx_event_record(spx_stream *stream, spx_event *event);
sprax_status spx_event_test(spx_event event, bool *happened);
sprax_status spx_event_wait(spx_event event);
void spx_event_destroy(spx_event *event);

/* The stream's later work waits for the event; the host does not. */
sprax_status spx_stream_follow(spx_stream *stream, spx_event event);

#endif
