/* Products that add into y in no order of rows, without atomics. One part adds into y itself, each
 * other into a private buffer, and the buffers are then summed in the order of the parts. */
#ifndef SPX_FORMAT_SCATTER_H
#define SPX_FORMAT_SCATTER_H

#include <sprax/core.h>

typedef struct spx_scatter spx_scatter;

/* The rows [low, high). */
typedef struct {
    int64_t low, high;
} spx_reach;

/* The parts worth making, at most `parts`: each adds a buffer of up to `rows` to clear and sum. */
int spx_scatter_parts(int parts, int64_t rows, int64_t entries);

/* reach[p] covers the rows that part p adds to; with NULL, each part may add to any. */
sprax_status spx_scatter_create(sprax_type type, int64_t rows, int parts, const spx_reach *reach,
                                spx_scatter **scatter);
void spx_scatter_destroy(spx_scatter **scatter);

/* Adds one part's terms to `sums`, which come cleared. Row i is sums[i - low]. */
typedef void (*spx_scatter_body)(void *data, int part, int64_t low, void *sums);

/* y = the sum of what `body` adds for every part. */
void spx_scatter_run(const spx_scatter *scatter, spx_scatter_body body, void *data, void *y);

#endif
