/* What the files of this folder share for moving items. */
#ifndef SPX_COMM_SPANS_H
#define SPX_COMM_SPANS_H

#include "comm/comm.h"

#include <string.h>

/* The spans of items [start[r], start[r + 1]), but for empty ones and this rank's. Returns their
 * count. */
int spx_spans_fill(const sprax_comm *comm, size_t item_size, const int64_t *start,
                   sprax_span *spans);

/* spx_comm_all_to_all where the receivers know what comes. */
sprax_status spx_comm_deliver(const sprax_comm *comm, size_t item_size, const int64_t *to,
                              const void *outgoing, const int64_t *from, void *incoming);

/* target[j] = source[i]. In a loop, the compiler makes one of each for the common sizes. */
static inline void spx_copy_item(size_t item_size, const void *source, int64_t i, void *target,
                                 int64_t j)
{
    const char *from = (const char *)source + (size_t)i * item_size;
    char *to = (char *)target + (size_t)j * item_size;
    if (item_size == 8)
        memcpy(to, from, 8);
    else if (item_size == 4)
        memcpy(to, from, 4);
    else if (item_size == 16)
        memcpy(to, from, 16);
    else
        memcpy(to, from, item_size);
}

/* packed[k] = items[index[k]], and the reverse. Threaded. */
void spx_items_gather(size_t item_size, int64_t count, const int32_t *index, const void *items,
                      void *packed);
void spx_items_scatter(size_t item_size, int64_t count, const int32_t *index, const void *packed,
                       void *items);

#endif
