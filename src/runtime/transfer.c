#include "runtime/transfer.h"
#include "base/status.h"
#include "runtime/module.h"
#include "runtime/pool.h"

#include <string.h>

static bool is_device(const sprax_context *context)
{
    return context && context->device;
}

void *sprax_context_stream(const sprax_context *context)
{
    return is_device(context) ? spx_stream_native(spx_context_stream(context)) : NULL;
}

int sprax_context_ordinal(const sprax_context *context)
{
    return is_device(context) ? context->device->facts.ordinal : 0;
}

sprax_status sprax_context_wait(const sprax_context *context)
{
    return is_device(context) ? spx_stream_wait(spx_context_stream(context)) : SPRAX_OK;
}

sprax_status sprax_context_precede(const sprax_context *context, void *stream)
{
    if (!is_device(context)) return SPRAX_OK;
    if (!stream) return spx_fail_null("stream");
    const sprax_device *device = context->device;
    spx_event reached = {0};
    SPX_TRY(spx_device_usable());
    SPX_TRY(device->stream_adopt(stream));
    sprax_status status = spx_event_record(spx_context_stream(context), &reached);
    if (status == SPRAX_OK) status = device->stream_follow(stream, reached.native);
    spx_event_destroy(&reached);
    device->stream_destroy(stream, true);
    return status;
}

sprax_status spx_context_follow(const sprax_context *context, void *native)
{
    spx_event reached = {context->device, NULL};
    SPX_TRY(spx_device_usable());
    SPX_TRY(context->device->event_record(native, &reached.native));
    const sprax_status status = spx_stream_follow(spx_context_stream(context), reached);
    spx_event_destroy(&reached);
    return status;
}

sprax_status spx_context_fork(const sprax_context *context, spx_stream **stream)
{
    SPX_TRY(spx_stream_create(context, stream));
    const sprax_status status = sprax_context_precede(context, spx_stream_native(*stream));
    if (status != SPRAX_OK) spx_stream_destroy(stream);
    return status;
}

static sprax_status start(const void *from, void *to, spx_transfer *t)
{
    SPX_TRY(spx_pool_take(t->context, SPRAX_PINNED_MEMORY, t->bytes, &t->staging));
    SPX_TRY(spx_context_fork(t->context, &t->stream));
    if (!t->host) memcpy(t->staging, from, t->bytes);
    SPX_TRY(t->host ? spx_stream_copy(t->stream, SPRAX_DOWNLOAD, from, t->bytes, t->staging)
                    : spx_stream_copy(t->stream, SPRAX_UPLOAD, t->staging, t->bytes, to));
    return spx_event_record(t->stream, &t->done);
}

static void clear(spx_transfer *t)
{
    spx_event_destroy(&t->done);
    spx_stream_destroy(&t->stream);
    spx_pool_give(t->context, SPRAX_PINNED_MEMORY, t->bytes, t->staging);
    *t = (spx_transfer){0};
}

sprax_status spx_transfer_start(const sprax_context *context, sprax_direction direction,
                                const void *from, size_t bytes, void *to, spx_transfer *transfer)
{
    *transfer =
        (spx_transfer){context, .host = direction == SPRAX_DOWNLOAD ? to : NULL, .bytes = bytes};
    const sprax_status status = start(from, to, transfer);
    if (status != SPRAX_OK) clear(transfer);
    return status;
}

sprax_status spx_transfer_finish(spx_transfer *transfer)
{
    const sprax_status status = spx_event_wait(transfer->done);
    if (status == SPRAX_OK && transfer->host)
        memcpy(transfer->host, transfer->staging, transfer->bytes);
    clear(transfer);
    return status;
}

sprax_status spx_transfer_fetch(const sprax_context *context, const void *from, size_t bytes,
                                void *host)
{
    enum { PAGE = 4096 }; /* one size serves all, so the pool keeps one block */
    const size_t room = (bytes / PAGE + 1) * PAGE;
    void *staging = NULL;
    SPX_TRY(spx_pool_take(context, SPRAX_PINNED_MEMORY, room, &staging));
    const sprax_status status = context->download(context, from, bytes, staging);
    if (status == SPRAX_OK) memcpy(host, staging, bytes);
    spx_pool_give(context, SPRAX_PINNED_MEMORY, room, staging);
    return status;
}
