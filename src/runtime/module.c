#include "runtime/module.h"

#include "base/status.h"
#include "base/text.h"
#include "runtime/stream.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    sprax_context context;
    spx_stream *stream; /* NULL until the device is open */
} module;

static bool is_forked;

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

/* Beside libsprax; or, for a program that has the library linked in, in the lib/ beside its bin/.
 */
static sprax_status load(const char *name, void **library)
{
    static const char *const places[] = {"", "../lib/"};
    Dl_info self = {0};
    const char *slash = dladdr(&is_forked, &self) ? strrchr(self.dli_fname, '/') : NULL;
    for (size_t p = 0; slash && p < sizeof places / sizeof *places; p++) {
        char path[PATH_MAX];
        spx_format(path, sizeof path, "%.*s/%slibsprax-%s.so", (int)(slash - self.dli_fname),
                   self.dli_fname, places[p], name);
        if (access(path, F_OK) != 0) continue;
        *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        return *library ? SPRAX_OK : sprax_fail(SPRAX_ERROR_DEVICE, "%s", dlerror());
    }
    return sprax_fail(SPRAX_ERROR_DEVICE,
                      "libsprax-%s.so is not beside libsprax: build sprax where %s is installed",
                      name, strcmp(name, "cuda") == 0 ? "nvcc" : "ocl-icd-opencl-dev");
}

static sprax_status open_module(module *m)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    void *library = NULL;
    SPX_TRY(load(m->context.name, &library));
    sprax_module_entry *entry = (sprax_module_entry *)dlsym(library, "sprax_module_open");
    if (!entry) return sprax_fail(SPRAX_ERROR_DEVICE, "%s", dlerror());
    const sprax_device *device = NULL;
    SPX_TRY(entry(SPRAX_VERSION, sprax_fail, &device));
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
