/* The CUDA module, on the runtime API. It works in the context that is current when it is opened.
 * Where there is none yet, the ranks of a machine take one device each.
 *
 * It compiles and links, but has not yet run on a GPU. */
#include "cuda_kernels.h"
#include "module.h"

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>

static sprax_failure *fail;
static sprax_device device;

/* The driver is not linked, so that the module loads without one and can say so. */
static CUresult (*get_context)(CUcontext *context);
static CUresult (*set_context)(CUcontext context);
static CUcontext own_context;

static sprax_status check(cudaError_t error, const char *action)
{
    if (error == cudaSuccess) return SPRAX_OK;
    cudaGetLastError(); /* forgets it, where it can be forgotten */
    return fail(error == cudaErrorMemoryAllocation ? SPRAX_ERROR_MEMORY : SPRAX_ERROR_DEVICE,
                "CUDA could not %s: %s", action, cudaGetErrorString(error));
}

/* Each thread has a current context, and every call needs ours. On a thread that has none, even
 * querying an event opens one on device 0, as would going back there with cudaSetDevice: half a
 * gigabyte for each rank. So such a thread keeps ours. */
static CUcontext enter(void)
{
    CUcontext outer = NULL;
    get_context(&outer);
    if (outer != own_context) set_context(own_context);
    return outer;
}

static cudaError_t leave(CUcontext outer, cudaError_t error)
{
    if (outer && outer != own_context) set_context(outer);
    return error;
}

static sprax_status allocate(sprax_memory_kind kind, size_t bytes, void **memory)
{
    const bool pinned = kind == SPRAX_PINNED_MEMORY;
    const size_t some = bytes ? bytes : 1;
    char action[64];
    snprintf(action, sizeof action, "allocate %zu bytes of %s memory", bytes,
             pinned ? "pinned" : "device");
    CUcontext outer = enter();
    const cudaError_t error = pinned ? cudaMallocHost(memory, some) : cudaMalloc(memory, some);
    if (error != cudaSuccess) *memory = NULL;
    return check(leave(outer, error), action);
}

static void release(sprax_memory_kind kind, void *memory)
{
    if (!memory) return;
    CUcontext outer = enter();
    cudaDeviceSynchronize();
    leave(outer, kind == SPRAX_PINNED_MEMORY ? cudaFreeHost(memory) : cudaFree(memory));
}

static sprax_status check_address(const void *memory)
{
    struct cudaPointerAttributes is;
    CUcontext outer = enter();
    const sprax_status status =
        check(leave(outer, cudaPointerGetAttributes(&is, memory)), "look up an address");
    if (status != SPRAX_OK || is.type == cudaMemoryTypeManaged) return status;
    if (is.type != cudaMemoryTypeDevice)
        return fail(SPRAX_ERROR_INPUT, "the address is not in a CUDA device's memory");
    if (is.device == device.facts.ordinal) return SPRAX_OK;
    return fail(SPRAX_ERROR_INPUT, "the address is on CUDA device %d, and sprax works on device %d",
                is.device, device.facts.ordinal);
}

/* A blocking stream: it keeps in order with what the caller queues on the default one. */
static sprax_status stream_create(void **stream)
{
    cudaStream_t made = NULL;
    CUcontext outer = enter();
    const cudaError_t error = leave(outer, cudaStreamCreate(&made));
    *stream = made;
    return check(error, "create a stream");
}

static sprax_status stream_adopt(void *stream)
{
    unsigned flags;
    CUcontext outer = enter();
    return check(leave(outer, cudaStreamGetFlags(stream, &flags)), "use the stream");
}

static void stream_destroy(void *stream, bool adopted)
{
    if (adopted) return;
    CUcontext outer = enter();
    leave(outer, cudaStreamDestroy(stream));
}

static sprax_status stream_wait(void *stream)
{
    CUcontext outer = enter();
    return check(leave(outer, cudaStreamSynchronize(stream)), "finish its work");
}

static sprax_status copy(void *stream, sprax_direction direction, const void *from, size_t bytes,
                         void *to)
{
    static const enum cudaMemcpyKind kinds[] = {[SPRAX_UPLOAD] = cudaMemcpyHostToDevice,
                                                [SPRAX_DOWNLOAD] = cudaMemcpyDeviceToHost,
                                                [SPRAX_WITHIN_DEVICE] = cudaMemcpyDeviceToDevice};
    CUcontext outer = enter();
    return check(leave(outer, cudaMemcpyAsync(to, from, bytes, kinds[direction], stream)), "copy");
}

/* `argument` is room for the list of the kernel's one argument. */
static struct cudaKernelNodeParams describe(const sprax_launch *what, void **argument)
{
    *argument = (void *)&what->arguments;
    return (struct cudaKernelNodeParams){.func = spx_cuda_kernel(what),
                                         .gridDim = {(unsigned)what->groups, 1, 1},
                                         .blockDim = {SPX_GROUP, 1, 1},
                                         .kernelParams = argument};
}

static sprax_status launch(void *stream, const sprax_launch *what)
{
    void *argument;
    const struct cudaKernelNodeParams k = describe(what, &argument);
    CUcontext outer = enter();
    return check(
        leave(outer, cudaLaunchKernel(k.func, k.gridDim, k.blockDim, k.kernelParams, 0, stream)),
        "launch a kernel");
}

static sprax_status event_record(void *stream, void **event)
{
    cudaEvent_t made = NULL;
    CUcontext outer = enter();
    cudaError_t error = cudaEventCreateWithFlags(&made, cudaEventDisableTiming);
    if (error == cudaSuccess && (error = cudaEventRecord(made, stream)) != cudaSuccess)
        cudaEventDestroy(made);
    *event = error == cudaSuccess ? made : NULL;
    return check(leave(outer, error), "record an event");
}

static sprax_status event_test(void *event, bool *happened)
{
    CUcontext outer = enter();
    const cudaError_t error = leave(outer, cudaEventQuery(event));
    *happened = error == cudaSuccess;
    return error == cudaErrorNotReady ? SPRAX_OK : check(error, "finish its work");
}

static sprax_status event_wait(void *event)
{
    CUcontext outer = enter();
    return check(leave(outer, cudaEventSynchronize(event)), "finish its work");
}

static sprax_status stream_follow(void *stream, void *event)
{
    CUcontext outer = enter();
    return check(leave(outer, cudaStreamWaitEvent(stream, event, 0)), "wait for an event");
}

static void event_destroy(void *event)
{
    CUcontext outer = enter();
    leave(outer, cudaEventDestroy(event));
}

/* A chain of kernel nodes. Capturing the stream instead would forbid the default stream, and
 * restrict what the caller's other threads may do meanwhile. */
static sprax_status graph_create(int64_t count, const sprax_launch *launches, void **graph)
{
    cudaGraph_t chain = NULL;
    cudaGraphExec_t ready = NULL;
    cudaGraphNode_t last = NULL;
    CUcontext outer = enter();
    cudaError_t error = cudaGraphCreate(&chain, 0);
    for (int64_t i = 0; i < count && error == cudaSuccess; i++) {
        void *argument;
        const struct cudaKernelNodeParams kernel = describe(&launches[i], &argument);
        cudaGraphNode_t before = last;
        error = cudaGraphAddKernelNode(&last, chain, i ? &before : NULL, i ? 1 : 0, &kernel);
    }
    if (error == cudaSuccess) error = cudaGraphInstantiateWithFlags(&ready, chain, 0);
    if (chain) cudaGraphDestroy(chain);
    *graph = error == cudaSuccess ? ready : NULL;
    return check(leave(outer, error), "build a graph");
}

static sprax_status graph_launch(void *stream, void *graph)
{
    CUcontext outer = enter();
    return check(leave(outer, cudaGraphLaunch(graph, stream)), "launch a graph");
}

static void graph_destroy(void *graph)
{
    CUcontext outer = enter();
    leave(outer, cudaGraphExecDestroy(graph));
}

static sprax_status find_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!driver) return fail(SPRAX_ERROR_DEVICE, "no NVIDIA driver is installed");
    get_context = (CUresult(*)(CUcontext *))dlsym(driver, "cuCtxGetCurrent");
    set_context = (CUresult(*)(CUcontext))dlsym(driver, "cuCtxSetCurrent");
    if (get_context && set_context) return SPRAX_OK;
    return fail(SPRAX_ERROR_DEVICE, "libcuda.so.1 is not an NVIDIA driver");
}

static sprax_status find_device(int node_rank, sprax_device_facts *facts)
{
    int count = 0;
    CUcontext chosen = NULL; /* by the program, whose arrays are then on that device */
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess) get_context(&chosen);
    if (error == cudaSuccess && !chosen) error = cudaSetDevice(node_rank % count);
    if (error == cudaSuccess) error = cudaFree(NULL); /* before CUDA 12, this opens the context */
    if (error == cudaSuccess) error = cudaGetDevice(&facts->ordinal);
    struct cudaDeviceProp properties;
    if (error == cudaSuccess) error = cudaGetDeviceProperties(&properties, facts->ordinal);
    if (error != cudaSuccess) return check(error, "find a GPU");
    get_context(&own_context);
    snprintf(facts->name, sizeof facts->name, "%.*s", (int)sizeof facts->name - 1, properties.name);
    facts->memory = (int64_t)properties.totalGlobalMem;
    facts->units = properties.multiProcessorCount;

    struct cudaFuncAttributes attributes;
    const sprax_launch any = {.type = SPRAX_DOUBLE};
    return check(cudaFuncGetAttributes(&attributes, spx_cuda_kernel(&any)),
                 "load the kernels for this GPU");
}

sprax_status sprax_module_open(const char *version, sprax_failure *failure, int node_rank,
                               const sprax_device **opened)
{
    fail = failure;
    device = (sprax_device){.allocate = allocate,
                            .free = release,
                            .check_address = check_address,
                            .stream_create = stream_create,
                            .stream_adopt = stream_adopt,
                            .stream_destroy = stream_destroy,
                            .stream_wait = stream_wait,
                            .copy = copy,
                            .launch = launch,
                            .event_record = event_record,
                            .event_test = event_test,
                            .event_wait = event_wait,
                            .stream_follow = stream_follow,
                            .event_destroy = event_destroy,
                            .graph_create = graph_create,
                            .graph_launch = graph_launch,
                            .graph_destroy = graph_destroy};
    *opened = &device;
    sprax_status status = spx_check_version(version, fail);
    if (status == SPRAX_OK) status = find_driver();
    return status == SPRAX_OK ? find_device(node_rank, &device.facts) : status;
}
