#include "base/lock.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "runtime/module.h"
#include "runtime/queue.h"

struct spx_stream {
    const sprax_context *context;
    const sprax_device *device;
    void *native;
    bool is_open, is_adopted;
    void *partial;
    spx_lock lock; /* keeps the two stages of a sum together */
};

static bool is_usable(void)
{
    return spx_device_usable() == SPRAX_OK;
}

static sprax_status make_stream(const sprax_context *context, void *native, bool adopt,
                                spx_stream **stream)
{
    *stream = NULL;
    if (!context || !context->device)
        return sprax_fail(SPRAX_ERROR_INPUT, "'%s' has no streams", sprax_context_name(context));
    SPX_TRY(spx_device_usable());
    spx_stream *s = spx_alloc(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    *s = (spx_stream){
        .context = context, .device = context->device, .native = native, .is_adopted = adopt};
    spx_lock_init(&s->lock);
    sprax_status status =
        adopt ? s->device->stream_adopt(native) : s->device->stream_create(&s->native);
    s->is_open = status == SPRAX_OK;
    if (s->is_open)
        status = s->device->allocate(SPRAX_DEVICE_MEMORY, SPX_MOST_GROUPS * sizeof(spx_slot),
                                     &s->partial);
    if (status != SPRAX_OK) spx_stream_destroy(&s);
    *stream = s;
    return status;
}

sprax_status spx_stream_create(const sprax_context *context, spx_stream **stream)
{
    return make_stream(context, NULL, false, stream);
}

sprax_status spx_stream_adopt(const sprax_context *context, void *native, spx_stream **stream)
{
    return make_stream(context, native, true, stream);
}

void spx_stream_destroy(spx_stream **stream)
{
    spx_stream *s = *stream;
    if (!s) return;
    if (s->is_open && is_usable()) {
        s->device->free(SPRAX_DEVICE_MEMORY, s->partial); /* which waits */
        s->device->stream_destroy(s->native, s->is_adopted);
    }
    spx_lock_destroy(&s->lock);
    spx_free(s);
    *stream = NULL;
}

const sprax_context *spx_stream_context(const spx_stream *stream)
{
    return stream->context;
}

void *spx_stream_native(const spx_stream *stream)
{
    return stream->native;
}

sprax_status spx_stream_wait(spx_stream *stream)
{
    SPX_TRY(spx_device_usable());
    return stream->device->stream_wait(stream->native);
}

sprax_status spx_stream_copy(spx_stream *stream, sprax_direction direction, const void *from,
                             size_t bytes, void *to)
{
    SPX_TRY(spx_device_usable());
    if (bytes == 0 || (from == to && direction == SPRAX_WITHIN_DEVICE)) return SPRAX_OK;
    return stream->device->copy(stream->native, direction, from, bytes, to);
}

sprax_status spx_event_record(spx_stream *stream, spx_event *event)
{
    *event = (spx_event){.device = stream->device};
    SPX_TRY(spx_device_usable());
    return stream->device->event_record(stream->native, &event->native);
}

sprax_status spx_event_test(spx_event event, bool *happened)
{
    *happened = !event.native;
    if (!event.native) return SPRAX_OK;
    SPX_TRY(spx_device_usable());
    return event.device->event_test(event.native, happened);
}

sprax_status spx_event_wait(spx_event event)
{
    if (!event.native) return SPRAX_OK;
    SPX_TRY(spx_device_usable());
    return event.device->event_wait(event.native);
}

void spx_event_destroy(spx_event *event)
{
    if (event->native && is_usable()) event->device->event_destroy(event->native);
    *event = (spx_event){0};
}

sprax_status spx_stream_follow(spx_stream *stream, spx_event event)
{
    SPX_TRY(spx_device_usable());
    if (!event.native || event.device != stream->device) return spx_event_wait(event);
    return stream->device->stream_follow(stream->native, event.native);
}

/* The caller holds the lock. */
static sprax_status submit(spx_stream *stream, const sprax_launch *launch)
{
    return stream->device->launch(stream->native, launch);
}

int64_t spx_groups_for(int64_t n)
{
    return spx_min(spx_max((n + SPX_GROUP - 1) / SPX_GROUP, 1), SPX_MOST_GROUPS);
}

sprax_status spx_stream_launch(spx_stream *stream, sprax_launch launch, spx_slot *sum)
{
    if (!spx_device_has_type(launch.type))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "devices have no long double");
    SPX_TRY(spx_device_usable());
    spx_arguments *a = &launch.arguments;
    a->partial = !sum ? NULL : a->partial ? a->partial : stream->partial;
    const sprax_launch total = {
        .kernel = SPX_KERNEL_TOTAL,
        .type = SPRAX_DOUBLE,
        .groups = 1,
        .arguments = {.is = {.n = launch.groups, .op = a->is.op}, .x = a->partial, .z = sum}};
    const bool is_one_stage = launch.groups == 1;
    if (is_one_stage) a->partial = sum;
    spx_lock_acquire(&stream->lock);
    sprax_status status = submit(stream, &launch);
    if (status == SPRAX_OK && sum && !is_one_stage) status = submit(stream, &total);
    spx_lock_release(&stream->lock);
    return status;
}
