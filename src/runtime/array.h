/* Heterogeneous arrays (Brandes, Schricker and Soddemann 2017, section 2.1): one array, an
 * incarnation on each context that has used it, and copies only when an access needs them. */
#ifndef SPX_RUNTIME_ARRAY_H
#define SPX_RUNTIME_ARRAY_H

#include <sprax/plugin.h>

typedef struct spx_array spx_array;

/* The contents start unset, and no memory is taken before the first access. */
sprax_status spx_array_create(size_t bytes, spx_array **array);

/* The host incarnation is `host`, and is brought up to date when the array goes. */
sprax_status spx_array_borrow(size_t bytes, void *host, spx_array **array);

/* Takes over `host`, a block from spx_alloc, even on failure. */
sprax_status spx_array_adopt(size_t bytes, void *host, spx_array **array);

/* Arrays are counted references. */
spx_array *spx_array_retain(spx_array *array);
void spx_array_destroy(spx_array **handle);

/* Opens bytes [offset, offset + bytes) on a context. Accesses conflict where their ranges overlap
 * and one writes, or where a write is open on another context. */
sprax_status spx_array_access(spx_array *array, const sprax_context *context, sprax_access how,
                              size_t offset, size_t bytes, void **memory);
void spx_array_release(spx_array *array, sprax_access how, size_t offset, size_t bytes);

/* The host address, or NULL where there is no host incarnation yet: for overlap tests. */
const void *spx_array_host_address(const spx_array *array);

#endif
