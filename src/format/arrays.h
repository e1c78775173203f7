/* Checking the caller's arrays. */
#ifndef SPX_FORMAT_ARRAYS_H
#define SPX_FORMAT_ARRAYS_H

#include <sprax/matrix.h>

typedef struct {
    const void *data;
    sprax_index_type type;
} spx_indices;

static inline int64_t spx_index_at(spx_indices indices, int64_t k)
{
    return indices.type == SPRAX_INT32 ? ((const int32_t *)indices.data)[k]
                                       : ((const int64_t *)indices.data)[k];
}

/* Refuses a negative size, or one past SPRAX_MAX_DIMENSION. */
sprax_status spx_shape_check(int64_t rows, int64_t cols);

/* Refuses unknown types, a negative count and missing arrays, without reading any. */
sprax_status spx_arrays_check_description(const sprax_arrays *m);

/* Refuses malformed arrays of a checked shape, naming the first fault. `canonical` says whether the
 * arrays are compressed, with rising indices in each row or column. */
sprax_status spx_arrays_check(const sprax_arrays *m, bool *canonical);

/* The same for part of a matrix, whose messages count from its first compressed row or column and
 * its first entry. */
sprax_status spx_arrays_check_part(const sprax_arrays *m, int64_t first_line, int64_t first_entry);

/* Refuses count + 1 offsets, from position `first` on, that fall or do not begin the list at 0. */
sprax_status spx_offsets_check(const char *noun, spx_indices offsets, int64_t first, int64_t count);

/* The first of n values that is not finite, or n. */
int64_t spx_first_not_finite(sprax_type type, int64_t n, const void *values);

#endif
