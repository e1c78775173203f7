/* What a device module implements: memory, streams and the launch of a kernel. The library builds
 * everything else on these, once for all devices.
 *
 * A device address is a plain pointer that takes offsets: CUDA's own, or OpenCL's shared virtual
 * memory. A stream is a cudaStream_t or an in-order cl_command_queue. */
#ifndef SPRAX_DEVICE_H
#define SPRAX_DEVICE_H

#include <sprax/core.h>

/* Pinned memory is the host's, and copies with it overlap other work. */
typedef enum { SPRAX_DEVICE_MEMORY, SPRAX_PINNED_MEMORY } sprax_memory_kind;
typedef enum { SPRAX_UPLOAD, SPRAX_DOWNLOAD, SPRAX_WITHIN_DEVICE } sprax_direction;

typedef struct {
    char name[128];
    int64_t memory; /* bytes */
    int64_t units;  /* multiprocessors, or cores */
    int ordinal;    /* among the devices of its kind */
} sprax_device_facts;

/* A kernel and its arguments, which the library and its modules share privately. */
typedef struct sprax_launch sprax_launch;

/* Any thread may call these. A stream runs its work in order, some time after the call. */
typedef struct {
    sprax_device_facts facts;
    sprax_status (*allocate)(sprax_memory_kind kind, size_t bytes, void **memory);
    /* Waits for all work that may still use the memory. */
    void (*free)(sprax_memory_kind kind, void *memory);
    /* Refuses an address of the caller's that kernels on this device cannot use. */
    sprax_status (*check_address)(const void *memory);

    sprax_status (*stream_create)(void **stream);
    /* Takes one of the caller's streams into use, or refuses it. */
    sprax_status (*stream_adopt)(void *stream);
    void (*stream_destroy)(void *stream, bool adopted);
    sprax_status (*stream_wait)(void *stream);
    sprax_status (*copy)(void *stream, sprax_direction direction, const void *from, size_t bytes,
                         void *to);
    sprax_status (*launch)(void *stream, const sprax_launch *launch);

    /* An event happens when the work queued before it is done. */
    sprax_status (*event_record)(void *stream, void **event);
    sprax_status (*event_test)(void *event, bool *happened);
    sprax_status (*event_wait)(void *event);
    sprax_status (*stream_follow)(void *stream, void *event);
    void (*event_destroy)(void *event);

    /* Optional, all three or none: launches in a row, queued for the cost of one. */
    sprax_status (*graph_create)(int64_t count, const sprax_launch *launches, void **graph);
    sprax_status (*graph_launch)(void *stream, void *graph);
    void (*graph_destroy)(void *graph);
} sprax_device;

/* A module exports one function, sprax_module_open, of this type. It links no libsprax, so it is
 * handed sprax_fail. The device lasts as long as the process. The ranks of a machine take its
 * devices in turn, by `node_rank`, which is 0 for a process alone. */
typedef sprax_status sprax_failure(sprax_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
typedef sprax_status sprax_module_entry(const char *version, sprax_failure *fail, int node_rank,
                                        const sprax_device **device);

#endif
