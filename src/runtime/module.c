#include "runtime/module.h"

#include "base/status.h"
#include "runtime/library.h"
#include "runtime/stream.h"

#include <pthread.h>
#include <string.h>

typedef struct {
    sprax_context context;
    spx_stream *stream; /* NULL until the device is open */
} module;

static bool is_forked;
static int _Atomic node_rank, node_size;

void spx_devices_share(int rank, int size)
{
    if (size <= node_size) return;
    node_size = size;
    node_rank = rank;
}

static void note_fork(void)
{
    is_forked = true;
}

static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

sprax_status spx_device_usable(void)
{
    if (!is_forked) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_DEVICE, "a device cannot be used after a fork, where the parent "
                                          "has opened one: spawn the process instead");
}

spx_stream *spx_context_stream(const sprax_context *context)
{
    return ((const module *)context)->stream;
}

static sprax_status allocate(const sprax_context *self, size_t bytes, void **memory)
{
    *memory = NULL;
    SPX_TRY(spx_device_usable());
    return self->device->allocate(SPRAX_DEVICE_MEMORY, bytes, memory);
}

static void release(const sprax_context *self, void *memory)
{
    if (is_forked) return;
    (void)spx_stream_submit(spx_context_stream(self)); /* a failure waits for whoever gathered */
    self->device->free(SPRAX_DEVICE_MEMORY, memory);
}

static sprax_status upload(const sprax_context *self, const void *host, size_t bytes, void *memory)
{
    SPX_TRY(spx_stream_copy(spx_context_stream(self), SPRAX_UPLOAD, host, bytes, memory));
    return spx_stream_wait(spx_context_stream(self));
}

static sprax_status download(const sprax_context *self, const void *memory, size_t bytes,
                             void *host)
{
    SPX_TRY(spx_stream_copy(spx_context_stream(self), SPRAX_DOWNLOAD, memory, bytes, host));
    return spx_stream_wait(spx_context_stream(self));
}

static sprax_status open_module(module *m)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *symbol = NULL;
    const char *needs = strcmp(m->context.name, "cuda") == 0 ? "nvcc" : "ocl-icd-opencl-dev";
    SPX_TRY(
        spx_library_symbol(&(spx_library){m->context.name, needs, .failure = SPRAX_ERROR_DEVICE},
                           "sprax_module_open", &symbol));
    sprax_module_entry *entry = (sprax_module_entry *)symbol;
    const sprax_device *device = NULL;
    SPX_TRY(entry(SPRAX_VERSION, sprax_fail, node_rank, &device));
    pthread_once(&once, watch_for_forks);
    m->context = (sprax_context){.name = m->context.name,
                                 .allocate = allocate,
                                 .free = release,
                                 .upload = upload,
                                 .download = download,
                                 .device = device};
    return spx_stream_create(&m->context, &m->stream);
}

sprax_status spx_module_context(const char *name, const sprax_context **context)
{
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static module cuda = {.context.name = "cuda"}, opencl = {.context.name = "opencl"};
    module *m = strcmp(name, "cuda") == 0 ? &cuda : strcmp(name, "opencl") == 0 ? &opencl : NULL;
    *context = NULL;
    sprax_status status = m ? spx_device_usable()
                            : sprax_fail(SPRAX_ERROR_DEVICE, "choose from host, cuda and opencl");
    if (m && status == SPRAX_OK) {
        pthread_mutex_lock(&turn);
        if (!m->stream) status = open_module(m);
        pthread_mutex_unlock(&turn);
        if (status == SPRAX_OK) *context = &m->context;
    }
    return *context ? SPRAX_OK : spx_fail_within(status, "the device '%s' is not available", name);
}
