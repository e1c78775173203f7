/* Contexts: the places where data lives and kernels run.
 *
 * A device does the library's work in order, on one stream, some time after each call. Values that
 * are read on the host are waited for. A stream is a cudaStream_t or an in-order cl_command_queue.
 */
#ifndef SPRAX_CONTEXT_H
#define SPRAX_CONTEXT_H

#include <sprax/core.h>

typedef struct sprax_context sprax_context;

SPRAX_API const sprax_context *sprax_context_host(void);

/* Fails with SPRAX_ERROR_DEVICE where no such device is available. */
SPRAX_API sprax_status sprax_context_find(const char *name, const sprax_context **context);
SPRAX_API const char *sprax_context_name(const sprax_context *context);

/* Data has one incarnation a context. An access brings that one up to date, unless it is
 * write-only, and either kind of write outdates the others. Reads may overlap; a write may not. */
typedef enum { SPRAX_READ, SPRAX_WRITE, SPRAX_WRITE_ONLY } sprax_access;

/* The library's stream and the device's number among those of its kind: NULL and 0 for the host. */
SPRAX_API void *sprax_context_stream(const sprax_context *context);
SPRAX_API int sprax_context_ordinal(const sprax_context *context);

/* Waits for the library's work so far. */
SPRAX_API sprax_status sprax_context_wait(const sprax_context *context);

/* Makes the later work of the caller's stream wait for the library's so far. The host goes on. */
SPRAX_API sprax_status sprax_context_precede(const sprax_context *context, void *stream);

/* Returns to the device the freed memory that is kept for reuse. */
SPRAX_API void sprax_context_trim(const sprax_context *context);

/* What all threads have asked of a device since the process began. Zeros for the host. */
typedef struct {
    int64_t uploads, downloads, bytes_uploaded, bytes_downloaded;
    int64_t kernels;
    int64_t replayed; /* those of the kernels that were part of a graph */
} sprax_traffic;

SPRAX_API sprax_traffic sprax_context_traffic(const sprax_context *context);

#endif
