/* Dense vectors. One vector may hold several columns, stored one after the other. */
#ifndef SPRAX_VECTOR_H
#define SPRAX_VECTOR_H

#include <sprax/context.h>

typedef struct sprax_vector sprax_vector;

/* All zeros. */
SPRAX_API sprax_status sprax_vector_create(sprax_type type, int64_t rows, int64_t columns,
                                           sprax_vector **x);

/* The same in the memory of `context`, which it prefers. */
SPRAX_API sprax_status sprax_vector_create_on(const sprax_context *context, sprax_type type,
                                              int64_t rows, int64_t columns, sprax_vector **x);

/* From rows * columns values. Results written to a borrowing vector appear in `values`; sprax
 * never writes to a vector that it takes as const. */
SPRAX_API sprax_status sprax_vector_from_array(sprax_type type, int64_t rows, int64_t columns,
                                               const void *values, sprax_ownership how,
                                               sprax_vector **x);

/* Borrows rows * columns values in a device's memory, and prefers that device. Each operation on it
 * comes after the work that `stream` has so far, and before its later work. With a NULL stream the
 * values must be ready, and each operation is waited for. */
SPRAX_API sprax_status sprax_vector_from_device(const sprax_context *context, sprax_type type,
                                                int64_t rows, int64_t columns, void *values,
                                                void *stream, sprax_vector **x);

SPRAX_API sprax_status sprax_vector_clone(const sprax_vector *x, sprax_vector **copy);

/* Columns [first, first + count) of x, sharing its values. Either may be destroyed first. */
SPRAX_API sprax_status sprax_vector_view(const sprax_vector *x, int64_t first, int64_t count,
                                         sprax_vector **view);
SPRAX_API void sprax_vector_destroy(sprax_vector **x);

SPRAX_API sprax_type sprax_vector_type(const sprax_vector *x);
SPRAX_API int64_t sprax_vector_rows(const sprax_vector *x);
SPRAX_API int64_t sprax_vector_columns(const sprax_vector *x);

/* An operation on vectors runs on a device if one of them prefers it, or has its values there
 * alone. Views share the preference, and clones inherit it. NULL or the host is none. */
SPRAX_API void sprax_vector_prefer(sprax_vector *x, const sprax_context *context);
SPRAX_API const sprax_context *sprax_vector_context(const sprax_vector *x);

/* The values on `context` (NULL for the host), until the matching release. On a device, use them on
 * sprax_context_stream or after sprax_context_wait. A release can fail only where it has to copy
 * results to borrowed memory. */
SPRAX_API sprax_status sprax_vector_access(const sprax_vector *x, const sprax_context *context,
                                           sprax_access how, void **values);
SPRAX_API sprax_status sprax_vector_release(const sprax_vector *x, sprax_access how);

/* The operations below treat all columns as one long vector. Operands agree in shape and type. */

SPRAX_API sprax_status sprax_vector_fill(sprax_scalar value, sprax_vector *x);

/* y = alpha x. Here the types may differ, but a complex x needs a complex y. */
SPRAX_API sprax_status sprax_vector_assign(sprax_scalar alpha, const sprax_vector *x,
                                           sprax_vector *y);

/* y = alpha x + beta y. With beta = 0 the old y is not read. */
SPRAX_API sprax_status sprax_vector_add(sprax_scalar alpha, const sprax_vector *x,
                                        sprax_scalar beta, sprax_vector *y);

/* z_i = x_i y_i. */
SPRAX_API sprax_status sprax_vector_multiply(const sprax_vector *x, const sprax_vector *y,
                                             sprax_vector *z);

/* The sum of conj(x_i) y_i. */
SPRAX_API sprax_status sprax_vector_dot(const sprax_vector *x, const sprax_vector *y,
                                        sprax_scalar *dot);

typedef enum { SPRAX_NORM_2, SPRAX_NORM_1, SPRAX_NORM_MAX } sprax_norm;

/* Right at any scale: squares that would overflow or underflow are scaled first. */
SPRAX_API sprax_status sprax_vector_norm(const sprax_vector *x, sprax_norm which,
                                         long double *norm);

#endif
