/* Heterogeneous arrays (Brandes, Schricker and Soddemann 2017, section 2.1): one array, an
 * incarnation on each context that has used it, and copies only when an access needs them. */
#ifndef SPX_RUNTIME_ARRAY_H
#define SPX_RUNTIME_ARRAY_H

#include <sprax/plugin.h>

typedef struct spx_array spx_array;

/* The contents start unset, and no memory is taken before the first access. */
sprax_status spx_array_create(size_t bytes, spx_array **array);

/* The lender may read or change borrowed memory between any two accesses. So an access elsewhere
 * copies its range each time, and its release copies back what was written. */
sprax_status spx_array_borrow(size_t bytes, void *host, spx_array **array);

/* The same in a device's memory, in order with `stream` (see sprax_vector_from_device). */
sprax_status spx_array_borrow_device(const sprax_context *context, size_t bytes, void *memory,
                                     void *stream, spx_array **array);

/* Takes over `host`, a block from spx_alloc, even on failure. */
sprax_status spx_array_adopt(size_t bytes, void *host, spx_array **array);

/* Arrays are counted references. */
spx_array *spx_array_retain(spx_array *array);
void spx_array_destroy(spx_array **handle);

/* Opens bytes [offset, offset + bytes) on a context. Accesses conflict where their ranges overlap
 * and one writes, or where a write is open on another context. */
sprax_status spx_array_access(spx_array *array, const sprax_context *context, sprax_access how,
                              size_t offset, size_t bytes, void **memory);
sprax_status spx_array_release(spx_array *array, sprax_access how, size_t offset, size_t bytes);

/* Opens the range for reading, like spx_array_access, but only starts the copy. The next access
 * waits for it, as does spx_array_arrive. */
sprax_status spx_array_prefetch(spx_array *array, const sprax_context *context, size_t offset,
                                size_t bytes);
sprax_status spx_array_arrive(spx_array *array);
bool spx_array_has_arrived(spx_array *array);

/* A hint: the device where the array will be needed, or NULL. */
void spx_array_prefer(spx_array *array, const sprax_context *device);
const sprax_context *spx_array_preferred(const spx_array *array);

/* The preferred device, or else the one that alone has the values, or NULL. */
const sprax_context *spx_array_device(const spx_array *array);

/* The address of borrowed memory or else the host's, or NULL for neither: for overlap tests. */
const void *spx_array_address(const spx_array *array);

#endif
