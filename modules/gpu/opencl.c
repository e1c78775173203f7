/* The OpenCL module: memory, queues and events. Device memory is coarse-grained shared virtual
 * memory, whose addresses take offsets as CUDA's do. */
#include "opencl.h"

#include <pthread.h>
#include <stdlib.h>

/* OpenCL frees shared memory at once, so we list the queues that may be using it. */
typedef struct listed_queue {
    cl_command_queue queue;
    struct listed_queue *next;
} listed_queue;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static listed_queue *queues;
static cl_command_queue mapping_queue;

/* Pinned memory is a mapped buffer, which keeps its handle in so many bytes at its start. */
enum { PINNED_HEADER = 128 };

static void *allocate_pinned(size_t bytes)
{
    if (bytes > SIZE_MAX - PINNED_HEADER) return NULL;
    cl_mem buffer = clCreateBuffer(spx_opencl.context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                   PINNED_HEADER + bytes, NULL, NULL);
    if (!buffer) return NULL;
    cl_mem *header = clEnqueueMapBuffer(mapping_queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                        0, PINNED_HEADER + bytes, 0, NULL, NULL, NULL);
    if (!header) {
        clReleaseMemObject(buffer);
        return NULL;
    }
    *header = buffer;
    return (char *)header + PINNED_HEADER;
}

static void release_pinned(void *memory)
{
    cl_mem *header = (cl_mem *)((char *)memory - PINNED_HEADER), buffer = *header;
    clEnqueueUnmapMemObject(mapping_queue, buffer, header, 0, NULL, NULL);
    clFinish(mapping_queue);
    clReleaseMemObject(buffer);
}

static sprax_status allocate(sprax_memory_kind kind, size_t bytes, void **memory)
{
    const bool pinned = kind == SPRAX_PINNED_MEMORY;
    *memory = pinned ? allocate_pinned(bytes)
                     : clSVMAlloc(spx_opencl.context, CL_MEM_READ_WRITE, bytes ? bytes : 1, 0);
    if (*memory) return SPRAX_OK;
    return spx_opencl.fail(SPRAX_ERROR_MEMORY,
                           "OpenCL could not allocate %zu bytes of %s memory: out of memory", bytes,
                           pinned ? "pinned" : "device");
}

static void release(sprax_memory_kind kind, void *memory)
{
    if (!memory) return;
    pthread_mutex_lock(&list_lock);
    for (const listed_queue *q = queues; q; q = q->next) clFinish(q->queue);
    pthread_mutex_unlock(&list_lock);
    if (kind == SPRAX_PINNED_MEMORY)
        release_pinned(memory);
    else
        clSVMFree(spx_opencl.context, memory);
}

/* OpenCL has no way to ask where an address is. */
static sprax_status check_address(const void *memory)
{
    return memory ? SPRAX_OK : spx_opencl.fail(SPRAX_ERROR_INPUT, "the device address is NULL");
}

static sprax_status stream_adopt(void *stream)
{
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    if (stream) {
        clGetCommandQueueInfo(stream, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
        clGetCommandQueueInfo(stream, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    }
    if (context != spx_opencl.context || properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return spx_opencl.fail(SPRAX_ERROR_INPUT,
                               "the stream must be an in-order queue in sprax's OpenCL context");
    listed_queue *listed = malloc(sizeof *listed);
    if (!listed) return spx_opencl_check(CL_OUT_OF_HOST_MEMORY, "use a queue");
    clRetainCommandQueue(stream);
    pthread_mutex_lock(&list_lock);
    *listed = (listed_queue){stream, queues};
    queues = listed;
    pthread_mutex_unlock(&list_lock);
    return SPRAX_OK;
}

static sprax_status create_queue(cl_command_queue *queue)
{
    cl_int error;
    *queue =
        clCreateCommandQueueWithProperties(spx_opencl.context, spx_opencl.device, NULL, &error);
    return spx_opencl_check(error, "create a queue");
}

static sprax_status stream_create(void **stream)
{
    cl_command_queue queue;
    sprax_status status = create_queue(&queue);
    if (status == SPRAX_OK) status = stream_adopt(queue);
    if (queue) clReleaseCommandQueue(queue); /* the list's reference keeps it */
    *stream = status == SPRAX_OK ? queue : NULL;
    return status;
}

static void stream_destroy(void *stream, bool adopted)
{
    (void)adopted;
    pthread_mutex_lock(&list_lock);
    listed_queue **link = &queues;
    while ((*link)->queue != stream) link = &(*link)->next;
    listed_queue *listed = *link;
    *link = listed->next;
    pthread_mutex_unlock(&list_lock);
    free(listed);
    clReleaseCommandQueue(stream);
}

static sprax_status stream_wait(void *stream)
{
    return spx_opencl_check(clFinish(stream), "finish its work");
}

static sprax_status copy(void *stream, sprax_direction direction, const void *from, size_t bytes,
                         void *to)
{
    (void)direction;
    return spx_opencl_check(clEnqueueSVMMemcpy(stream, CL_FALSE, to, from, bytes, 0, NULL, NULL),
                            "copy");
}

/* The flush lets the event happen though nobody waits on its own queue. */
static sprax_status event_record(void *stream, void **event)
{
    cl_event marker = NULL;
    cl_int error = clEnqueueMarkerWithWaitList(stream, 0, NULL, &marker);
    if (error == CL_SUCCESS && (error = clFlush(stream)) != CL_SUCCESS) clReleaseEvent(marker);
    *event = error == CL_SUCCESS ? marker : NULL;
    return spx_opencl_check(error, "record an event");
}

static sprax_status event_test(void *event, bool *happened)
{
    cl_int state = CL_QUEUED; /* negative after a failure */
    const cl_int error =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    *happened = state == CL_COMPLETE;
    return spx_opencl_check(state < 0 ? state : error, "finish its work");
}

static sprax_status event_wait(void *event)
{
    return spx_opencl_check(clWaitForEvents(1, &(cl_event){event}), "finish its work");
}

static sprax_status stream_follow(void *stream, void *event)
{
    return spx_opencl_check(clEnqueueBarrierWithWaitList(stream, 1, &(cl_event){event}, NULL),
                            "wait for an event");
}

static void event_destroy(void *event)
{
    clReleaseEvent(event);
}

sprax_status sprax_module_open(const char *version, sprax_failure *fail, int node_rank,
                               const sprax_device **opened)
{
    static sprax_device device = {.allocate = allocate,
                                  .free = release,
                                  .check_address = check_address,
                                  .stream_create = stream_create,
                                  .stream_adopt = stream_adopt,
                                  .stream_destroy = stream_destroy,
                                  .stream_wait = stream_wait,
                                  .copy = copy,
                                  .launch = spx_opencl_launch,
                                  .event_record = event_record,
                                  .event_test = event_test,
                                  .event_wait = event_wait,
                                  .stream_follow = stream_follow,
                                  .event_destroy = event_destroy};
    spx_opencl.fail = fail;
    *opened = &device;
    sprax_status status = spx_check_version(version, fail);
    if (status == SPRAX_OK && !spx_opencl.context)
        status = spx_opencl_find_device(node_rank, &device.facts);
    return status == SPRAX_OK && !mapping_queue ? create_queue(&mapping_queue) : status;
}
