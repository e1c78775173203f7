#include "runtime/pool.h"
#include "base/status.h"
#include "runtime/module.h"

#include <pthread.h>
#include <string.h>

/* Room for the vectors of GMRES at its default length, in at most this share of the device. */
enum { MOST_BLOCKS = 96, SHARE = 8 };

typedef struct {
    const sprax_context *context;
    sprax_memory_kind kind;
    size_t bytes;
    void *memory;
} block;

static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static block kept[MOST_BLOCKS]; /* the oldest first */
static int count;
static size_t kept_bytes;

static block remove_at(int index)
{
    const block removed = kept[index];
    memmove(&kept[index], &kept[index + 1], (size_t)(--count - index) * sizeof *kept);
    kept_bytes -= removed.bytes;
    return removed;
}

static void release(block b)
{
    if (!b.context->device || b.kind != SPRAX_PINNED_MEMORY)
        b.context->free(b.context, b.memory);
    else if (spx_device_usable() == SPRAX_OK)
        b.context->device->free(b.kind, b.memory);
}

static sprax_status allocate(block wanted, void **memory)
{
    if (!wanted.context->device || wanted.kind != SPRAX_PINNED_MEMORY)
        return wanted.context->allocate(wanted.context, wanted.bytes, memory);
    SPX_TRY(spx_device_usable());
    return wanted.context->device->allocate(wanted.kind, wanted.bytes, memory);
}

/* The newest, so that a loop which takes and gives sees the same addresses, and can be replayed. */
static void *reuse(block wanted)
{
    void *memory = NULL;
    pthread_mutex_lock(&guard);
    for (int i = count - 1; i >= 0 && !memory; i--)
        if (kept[i].context == wanted.context && kept[i].kind == wanted.kind &&
            kept[i].bytes == wanted.bytes)
            memory = remove_at(i).memory;
    pthread_mutex_unlock(&guard);
    return memory;
}

sprax_status spx_pool_take(const sprax_context *context, sprax_memory_kind kind, size_t bytes,
                           void **memory)
{
    const block wanted = {context, kind, bytes, NULL};
    *memory = context->device ? reuse(wanted) : NULL;
    if (*memory) return SPRAX_OK;
    const sprax_status status = allocate(wanted, memory);
    if (status != SPRAX_ERROR_MEMORY || !context->device) return status;
    sprax_context_trim(context);
    return allocate(wanted, memory);
}

void spx_pool_give(const sprax_context *context, sprax_memory_kind kind, size_t bytes, void *memory)
{
    if (!memory) return;
    const block given = {context, kind, bytes, memory};
    const size_t most = context->device ? (size_t)(context->device->facts.memory / SHARE) : 0;
    if (bytes >= most) {
        release(given);
        return;
    }
    pthread_mutex_lock(&guard);
    while (count == MOST_BLOCKS || kept_bytes + bytes > most) release(remove_at(0));
    kept[count++] = given;
    kept_bytes += bytes;
    pthread_mutex_unlock(&guard);
}

void sprax_context_trim(const sprax_context *context)
{
    pthread_mutex_lock(&guard);
    for (int i = count - 1; i >= 0; i--)
        if (kept[i].context == context) release(remove_at(i));
    pthread_mutex_unlock(&guard);
}
