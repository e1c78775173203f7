/* The library's own view of vectors. */
#ifndef SPX_LINALG_VECTOR_H
#define SPX_LINALG_VECTOR_H

#include "comm/distribution.h"
#include "runtime/array.h"

struct sprax_vector {
    sprax_type type;
    spx_extent rows;
    int64_t columns;
    spx_array *array;
    int64_t first; /* the array's element where this vector begins */
};

/* Like sprax_vector_create, but the values are unset and no memory is touched. */
sprax_status spx_vector_allocate(sprax_type type, spx_extent rows, int64_t columns,
                                 sprax_vector **x);
sprax_status spx_vector_like(const sprax_vector *model, sprax_vector **x);

/* See spx_array_prefetch. */
sprax_status spx_vector_prefetch(const sprax_vector *x, const sprax_context *context);

/* Takes over `values`, a block from spx_alloc, even on failure. */
sprax_status spx_vector_adopt(sprax_type type, int64_t rows, int64_t columns, void *values,
                              sprax_vector **x);

/* A view on the stack: it lasts while x does, and is not destroyed. */
sprax_vector spx_vector_columns(const sprax_vector *x, int64_t first, int64_t count);

static inline int64_t spx_vector_length(const sprax_vector *x)
{
    return x->rows.local * x->columns;
}

bool spx_vectors_overlap(const sprax_vector *x, const sprax_vector *y);

/* Refuses vectors that differ in shape or type. */
sprax_status spx_vectors_agree(const sprax_vector *x, const sprax_vector *y);

/* The accesses of one operation, opened one by one and closed together. A failure sticks: later
 * opens return NULL, and closing reports it. Open outputs first: a vector that is open already
 * is not opened again.
 *
 *     spx_accesses open = {0};
 *     void *to = spx_open(&open, y, SPRAX_WRITE_ONLY);
 *     const void *from = spx_open(&open, x, SPRAX_READ);
 *     if (open.status == SPRAX_OK) kernel(from, to);
 *     return spx_close(&open);
 */
enum { SPX_MAX_ACCESSES = 8 };

typedef struct {
    const sprax_context *context; /* NULL for the host */
    sprax_status status;
    int count;
    struct {
        const sprax_vector *vector;
        sprax_access how;
        void *values;
    } held[SPX_MAX_ACCESSES];
} spx_accesses;

void *spx_open(spx_accesses *open, const sprax_vector *x, sprax_access how);
sprax_status spx_close(spx_accesses *open);

/* y_i = x[order[i]], and its inverse y[order[i]] = x_i, in each column. */
sprax_status spx_vector_gather(const int32_t *order, const sprax_vector *x, sprax_vector *y);
sprax_status spx_vector_scatter(const int32_t *order, const sprax_vector *x, sprax_vector *y);

/* x_i = 1 / the real part of x_i, in one column. It is slow, and meant for set-up. */
sprax_status spx_vector_invert(sprax_vector *x);

/* y = conj(x); y may be x. */
sprax_status spx_vector_conjugate(const sprax_vector *x, sprax_vector *y);

/* Copies rows x columns values of `size` bytes into `order` from the other order. */
void spx_values_reorder(size_t size, int64_t rows, int64_t columns, sprax_order order,
                        const void *from, void *to);

/* Between k complex columns and 2k real ones: real part, imaginary part, real part, ... */
sprax_status spx_vector_split(const sprax_vector *z, sprax_vector *parts);
sprax_status spx_vector_join(const sprax_vector *parts, sprax_vector *z);

/* The 2-norm, given the sum of squares from a fused pass. Where that sum overflowed or underflowed
 * it is taken again, scaled. */
sprax_status spx_vector_norm_from_squares(const sprax_vector *x, long double squares,
                                          long double *norm);

/* Refuses a complex value for a real type. */
sprax_status spx_scalar_check(sprax_scalar value, sprax_type type);

/* Refuses a vector that holds an infinity or a NaN, calling it `name`. */
sprax_status spx_vector_check_finite(const sprax_vector *x, const char *name);

/* For messages: the kind of its distribution. */
static inline const char *spx_extent_kind(spx_extent extent)
{
    return extent.map ? sprax_distribution_kind(extent.map) : "one process";
}

#endif
