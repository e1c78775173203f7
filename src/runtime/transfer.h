/* Copies between the host and a device by way of pinned memory, and the order between streams. */
#ifndef SPX_RUNTIME_TRANSFER_H
#define SPX_RUNTIME_TRANSFER_H

#include "runtime/stream.h"

/* A copy under way on a stream of its own. All zeros is none. */
typedef struct {
    const sprax_context *context;
    spx_stream *stream;
    spx_event done;
    void *staging, *host; /* `host` is NULL for an upload */
    size_t bytes;
} spx_transfer;

/* Starts after the context's work so far. A failure leaves none. */
sprax_status spx_transfer_start(const sprax_context *context, sprax_direction direction,
                                const void *from, size_t bytes, void *to, spx_transfer *transfer);
sprax_status spx_transfer_finish(spx_transfer *transfer);

/* Waits for a few bytes, such as sums, from the context's stream. */
sprax_status spx_transfer_fetch(const sprax_context *context, const void *from, size_t bytes,
                                void *host);

/* A new stream whose work comes after the context's so far. */
sprax_status spx_context_fork(const sprax_context *context, spx_stream **stream);

/* Makes the context's later work wait for that of an adopted stream of the caller's so far. */
sprax_status spx_context_follow(const sprax_context *context, void *native);

#endif
