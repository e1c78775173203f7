/* Building a CSR matrix in one threaded pass, when its rows' lengths are not known beforehand. */
#ifndef SPX_FORMAT_ROW_BUILDER_H
#define SPX_FORMAT_ROW_BUILDER_H

#include "base/parallel.h"
#include "format/csr.h"

#include <string.h>

/* One part's entries. Append at `count`, after making room. */
typedef struct {
    int32_t *col;
    void *value;
    int64_t count, room;
    int64_t *end; /* by row of the matrix: set it to `count` when the row is complete */
    size_t value_size;
    double most; /* entries that the part may hold */
    sprax_status status;
    void *scratch[8];
    int scratch_count;
} spx_row_buffer;

bool spx_row_buffer_grow(spx_row_buffer *buffer, int64_t more);

/* False after a failure, which the builder reports: return then. */
static inline bool spx_row_buffer_reserve(spx_row_buffer *buffer, int64_t more)
{
    return buffer->count + more <= buffer->room || spx_row_buffer_grow(buffer, more);
}

/* Memory that is zeroed for the first run and stays as it was left for the others, which must ask
 * for the same blocks in the same order. After a failure `status` says so. */
void *spx_row_buffer_scratch(spx_row_buffer *buffer, int64_t count, size_t size);

/* Whether rows i to i + count - 1 have the same columns, as those of one node mostly do. */
static inline bool spx_rows_are_twins(const sprax_csr *a, int64_t i, int count)
{
    if (i + count > a->rows) return false;
    const int64_t *start = a->start + i, length = start[1] - start[0];
    for (int c = 1; c < count; c++)
        if (start[c + 1] - start[c] != length) return false;
    return memcmp(a->col + start[0], a->col + start[1],
                  (size_t)((count - 1) * length) * sizeof *a->col) == 0;
}

typedef struct {
    sprax_type type;
    int64_t rows, cols;
    int64_t group;         /* parts begin at multiples of this many rows */
    const int64_t *weight; /* offsets by group, to balance the parts by; or NULL */
    int64_t work;          /* light steps, for spx_parts_for */
    int64_t likely;        /* entries; room that goes unused costs nothing */
    double most;           /* past this many entries it ends with SPRAX_ERROR_UNSUPPORTED; or 0 */
    /* Appends the rows of groups [begin, end). It is called for one run of groups after another,
     * with the same buffer and the same scratch memory. */
    void (*build)(const void *data, int64_t begin, int64_t end, spx_row_buffer *buffer);
    const void *data;
} spx_row_job;

sprax_status spx_build_rows(const spx_row_job *job, sprax_csr *a);

#endif
