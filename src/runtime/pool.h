/* Device and pinned memory, kept for reuse: taking it from a driver is slow, and returning it waits
 * for the device. A block may be given back while kernels on the context's stream still use it,
 * since whoever takes it next works on that stream too. */
#ifndef SPX_RUNTIME_POOL_H
#define SPX_RUNTIME_POOL_H

#include <sprax/plugin.h>

/* A context that is no device has only its own kind of memory, and none of it is kept. */
sprax_status spx_pool_take(const sprax_context *context, sprax_memory_kind kind, size_t bytes,
                           void **memory);

/* With the arguments that it was taken with. NULL does nothing. */
void spx_pool_give(const sprax_context *context, sprax_memory_kind kind, size_t bytes,
                   void *memory);

#endif
