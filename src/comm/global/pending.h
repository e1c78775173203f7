/* The updates that a rank has made to one array in the current loop: one combined value for each
 * element, in a hash table or, where an optimised loop can afford it, at the element's index. */
#ifndef SPX_COMM_GLOBAL_PENDING_H
#define SPX_COMM_GLOBAL_PENDING_H

#include "comm/exchange.h"
#include "comm/global/combine.h"

typedef struct {
    spx_update update; /* its kind is SPRAX_ACCESS_AT while there is none */
    int64_t count, capacity;
    int64_t *index;
    char *values;
    int32_t *table;  /* twice the capacity: 1 + a position in the lists, or 0 */
    uint64_t *marks; /* in place of the table and the indices: which of `capacity` values are set */
} spx_pending;

/* Refuses a second kind of update. */
sprax_status spx_pending_open(spx_pending *pending, spx_update update);

/* The position of an element's value, which is added if it is new. */
sprax_status spx_pending_find(spx_pending *pending, int64_t index, int32_t *position);

/* Opens it with a value for each of the array's `global` elements, and marks these. Their positions
 * are their indices. It does not mix with spx_pending_find. */
sprax_status spx_pending_mark(spx_pending *pending, spx_update update, int64_t global,
                              int64_t count, const int64_t *indices, int32_t *positions);

/* Sends the values to their owners, who apply them to `elements`. Collective. */
sprax_status spx_pending_deliver(spx_pending *pending, const sprax_distribution *d, void *elements);

void spx_pending_clear(spx_pending *pending);

#endif
