#include "base/lock.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "runtime/module.h"
#include "runtime/queue.h"
#include "runtime/replay.h"

struct spx_stream {
    const sprax_context *context;
    const sprax_device *device;
    void *native;
    bool is_open;
    spx_lock lock;         /* keeps the two stages of a sum together, and guards what follows */
    void *partial;         /* NULL until a sum needs it: freeing it waits for every stream */
    sprax_traffic traffic; /* on a context's first stream: that of all its streams */
    spx_replay *replay;    /* NULL until a thread gathers */
    int gatherers;
    sprax_status lost; /* why a batch failed, for as long as any of them gathers */
};

static _Thread_local int gathering;

static void count(const spx_stream *stream, sprax_traffic more)
{
    spx_stream *first = spx_context_stream(stream->context);
    spx_lock_acquire(&first->lock);
    sprax_traffic *t = &first->traffic;
    t->uploads += more.uploads;
    t->downloads += more.downloads;
    t->bytes_uploaded += more.bytes_uploaded;
    t->bytes_downloaded += more.bytes_downloaded;
    t->kernels += more.kernels;
    t->replayed += more.replayed;
    spx_lock_release(&first->lock);
}

sprax_traffic sprax_context_traffic(const sprax_context *context)
{
    if (!context || !context->device) return (sprax_traffic){0};
    const spx_stream *first = spx_context_stream(context);
    spx_lock_acquire(&first->lock);
    const sprax_traffic traffic = first->traffic;
    spx_lock_release(&first->lock);
    return traffic;
}

sprax_status spx_stream_submit(spx_stream *stream)
{
    SPX_TRY(spx_device_usable());
    int64_t replayed = 0;
    spx_lock_acquire(&stream->lock);
    sprax_status status = stream->replay ? spx_replay_submit(stream->replay, &replayed) : SPRAX_OK;
    if (replayed > 0) count(stream, (sprax_traffic){.replayed = replayed});
    if (status != SPRAX_OK)
        stream->lost = status;
    else if (stream->lost != SPRAX_OK && gathering > 0)
        status =
            sprax_fail(stream->lost, "%s failed to run earlier kernels", stream->context->name);
    spx_lock_release(&stream->lock);
    return status;
}

sprax_status spx_stream_gather(spx_stream *stream)
{
    SPX_TRY(spx_device_usable());
    spx_lock_acquire(&stream->lock);
    const sprax_status status =
        stream->replay ? SPRAX_OK
                       : spx_replay_create(stream->device, stream->native, &stream->replay);
    if (status == SPRAX_OK) {
        if (stream->gatherers++ == 0) stream->lost = SPRAX_OK;
        gathering++;
    }
    spx_lock_release(&stream->lock);
    return status;
}

sprax_status spx_stream_let_go(spx_stream *stream)
{
    const sprax_status status = spx_stream_submit(stream);
    spx_lock_acquire(&stream->lock);
    stream->gatherers--;
    gathering--;
    spx_lock_release(&stream->lock);
    return status;
}

static bool is_usable(void)
{
    return spx_device_usable() == SPRAX_OK;
}

sprax_status spx_stream_create(const sprax_context *context, spx_stream **stream)
{
    *stream = NULL;
    if (!context || !context->device)
        return sprax_fail(SPRAX_ERROR_INPUT, "'%s' has no streams", sprax_context_name(context));
    SPX_TRY(spx_device_usable());
    spx_stream *s = spx_alloc(1, sizeof *s);
    if (!s) return SPRAX_ERROR_MEMORY;
    *s = (spx_stream){.context = context, .device = context->device};
    spx_lock_init(&s->lock);
    const sprax_status status = s->device->stream_create(&s->native);
    s->is_open = status == SPRAX_OK;
    if (status != SPRAX_OK) spx_stream_destroy(&s);
    *stream = s;
    return status;
}

void spx_stream_destroy(spx_stream **stream)
{
    spx_stream *s = *stream;
    if (!s) return;
    if (s->is_open && is_usable()) {
        (void)s->device->stream_wait(s->native);
        if (s->partial) s->device->free(SPRAX_DEVICE_MEMORY, s->partial);
        spx_replay_destroy(&s->replay);
        s->device->stream_destroy(s->native, false);
    }
    spx_lock_destroy(&s->lock);
    spx_free(s);
    *stream = NULL;
}

void *spx_stream_native(const spx_stream *stream)
{
    return stream->native;
}

sprax_status spx_stream_wait(spx_stream *stream)
{
    SPX_TRY(spx_stream_submit(stream));
    return stream->device->stream_wait(stream->native);
}

sprax_status spx_stream_copy(spx_stream *stream, sprax_direction direction, const void *from,
                             size_t bytes, void *to)
{
    SPX_TRY(spx_stream_submit(stream));
    if (bytes == 0 || (from == to && direction == SPRAX_WITHIN_DEVICE)) return SPRAX_OK;
    if (direction == SPRAX_UPLOAD)
        count(stream, (sprax_traffic){.uploads = 1, .bytes_uploaded = (int64_t)bytes});
    if (direction == SPRAX_DOWNLOAD)
        count(stream, (sprax_traffic){.downloads = 1, .bytes_downloaded = (int64_t)bytes});
    return stream->device->copy(stream->native, direction, from, bytes, to);
}

sprax_status spx_event_record(spx_stream *stream, spx_event *event)
{
    *event = (spx_event){.device = stream->device};
    SPX_TRY(spx_stream_submit(stream));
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
    SPX_TRY(spx_stream_submit(stream));
    if (!event.native || event.device != stream->device) return spx_event_wait(event);
    return stream->device->stream_follow(stream->native, event.native);
}

/* The caller holds the lock. */
static sprax_status submit(spx_stream *stream, const sprax_launch *launch)
{
    count(stream, (sprax_traffic){.kernels = 1});
    if (gathering > 0 && stream->gatherers > 0 && spx_replay_add(stream->replay, launch))
        return SPRAX_OK;
    SPX_TRY(spx_stream_submit(stream));
    return stream->device->launch(stream->native, launch);
}

int64_t spx_groups_for(int64_t n)
{
    return spx_min(spx_max((n + SPX_GROUP - 1) / SPX_GROUP, 1), SPX_MOST_GROUPS);
}

/* The caller holds the lock. */
static sprax_status submit_in_two_stages(spx_stream *stream, sprax_launch *launch, spx_slot *sum)
{
    spx_arguments *a = &launch->arguments;
    if (!stream->partial)
        SPX_TRY(stream->device->allocate(SPRAX_DEVICE_MEMORY, SPX_MOST_GROUPS * sizeof(spx_slot),
                                         &stream->partial));
    if (!a->partial) a->partial = stream->partial;
    const sprax_launch total = {
        .kernel = SPX_KERNEL_TOTAL,
        .type = SPRAX_DOUBLE,
        .groups = 1,
        .arguments = {.is = {.n = launch->groups, .op = a->is.op}, .x = a->partial, .z = sum}};
    SPX_TRY(submit(stream, launch));
    return submit(stream, &total);
}

sprax_status spx_stream_launch(spx_stream *stream, sprax_launch launch, spx_slot *sum)
{
    if (!spx_device_has_type(launch.type))
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "devices have no long double");
    SPX_TRY(spx_device_usable());
    const bool is_one_stage = !sum || launch.groups == 1;
    if (is_one_stage) launch.arguments.partial = sum;
    spx_lock_acquire(&stream->lock);
    const sprax_status status =
        is_one_stage ? submit(stream, &launch) : submit_in_two_stages(stream, &launch, sum);
    spx_lock_release(&stream->lock);
    return status;
}
