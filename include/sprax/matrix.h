/* Sparse matrices and matrix-free operators. Threads may share one: its products take turns. */
#ifndef SPRAX_MATRIX_H
#define SPRAX_MATRIX_H

#include <sprax/options.h>
#include <sprax/vector.h>

typedef struct sprax_matrix sprax_matrix;

typedef enum { SPRAX_CSR, SPRAX_CSC, SPRAX_TRIPLETS } sprax_layout;
typedef enum { SPRAX_INT32, SPRAX_INT64 } sprax_index_type;

/* A matrix in the caller's arrays. Entries may come in any order, and repeated ones add up.
 *
 *   layout          row                 col                 value
 *   SPRAX_CSR       rows + 1 offsets    an index an entry   a value an entry
 *   SPRAX_CSC       an index an entry   cols + 1 offsets    a value an entry
 *   SPRAX_TRIPLETS  an index an entry   an index an entry   a value an entry
 *
 * Offsets run from 0 to `entries`. Values must be finite. */
typedef struct {
    sprax_layout layout;
    sprax_type type;
    int64_t rows, cols, entries;
    sprax_index_type row_type, col_type;
    const void *row, *col, *value;
} sprax_arrays;

/* The arrays are checked and never written. SPRAX_BORROW saves the copy where they are CSR with
 * sorted, distinct columns; once you change them, call sprax_matrix_update before anything else. */
SPRAX_API sprax_status sprax_matrix_from_arrays(const sprax_arrays *arrays, sprax_ownership how,
                                                const sprax_options *options, sprax_matrix **a);

/* A matrix known only by its products. */
typedef struct {
    sprax_type type;
    int64_t rows, cols;
    /* y = op(A) x for one column; y comes unset. Report a failure with sprax_fail. */
    sprax_status (*apply)(void *data, sprax_transpose op, const sprax_vector *x, sprax_vector *y);
    void (*destroy)(void *data); /* optional: called when the matrix goes, if it was made */
    void *data;
    bool can_transpose; /* otherwise `apply` sees only SPRAX_NO_TRANSPOSE */
    bool is_hermitian;
} sprax_operator;

SPRAX_API sprax_status sprax_matrix_from_operator(const sprax_operator *op,
                                                  const sprax_options *options, sprax_matrix **a);

/* A copy of op(A) with values of another type. A complex matrix needs a complex type. */
SPRAX_API sprax_status sprax_matrix_copy(const sprax_matrix *a, sprax_transpose op, sprax_type type,
                                         const sprax_options *options, sprax_matrix **copy);

/* New values, or a new pattern or size, of the same type. A failure leaves the matrix as it was.
 * Solvers on this matrix follow at their next solve; while one is at work on it, from a monitor or
 * another thread, the update fails with SPRAX_ERROR_CONFLICT. */
SPRAX_API sprax_status sprax_matrix_update(sprax_matrix *a, const sprax_arrays *arrays,
                                           sprax_ownership how);

/* Solvers on the matrix keep it alive. */
SPRAX_API void sprax_matrix_destroy(sprax_matrix **a);

SPRAX_API sprax_type sprax_matrix_type(const sprax_matrix *a);
SPRAX_API int64_t sprax_matrix_rows(const sprax_matrix *a);
SPRAX_API int64_t sprax_matrix_cols(const sprax_matrix *a);
SPRAX_API int64_t sprax_matrix_entries(const sprax_matrix *a); /* 0 for an operator */

/* Where it multiplies: on the device of its options, unless that lacks its type or pinned format.
 */
SPRAX_API const sprax_context *sprax_matrix_context(const sprax_matrix *a);

/* The entries as CSR with 64-bit offsets and sorted, distinct 32-bit columns. The arrays stay the
 * matrix's, and are valid until it is updated or destroyed. */
SPRAX_API sprax_status sprax_matrix_arrays(const sprax_matrix *a, sprax_arrays *arrays);

/* y = alpha op(A) x + beta y, for each column. With beta = 0 the old y is not read. x and y have
 * the matrix's type or, for a real matrix, its complex form. They must not overlap. */
SPRAX_API sprax_status sprax_matrix_apply(const sprax_matrix *a, sprax_transpose op,
                                          sprax_scalar alpha, const sprax_vector *x,
                                          sprax_scalar beta, sprax_vector *y);

/* y = A x. */
SPRAX_API sprax_status sprax_matrix_multiply(const sprax_matrix *a, const sprax_vector *x,
                                             sprax_vector *y);

typedef enum { SPRAX_COLUMN_MAJOR, SPRAX_ROW_MAJOR } sprax_order;

/* y = op(A) x for host arrays of the matrix's type with that many columns, on one process. They
 * must not overlap. For many columns, row-major order is the faster. */
SPRAX_API sprax_status sprax_matrix_multiply_array(const sprax_matrix *a, sprax_transpose op,
                                                   sprax_order order, int64_t columns,
                                                   const void *x, void *y);

/* y = p(A) x = (c[0] + c[1] A + ... + c[count - 1] A^(count - 1)) x, by Horner's scheme. */
SPRAX_API sprax_status sprax_matrix_polynomial(const sprax_matrix *a, const sprax_scalar *c,
                                               int count, const sprax_vector *x, sprax_vector *y);

/* Converts to the format that is fastest over this many products, conversion included. With
 * trial_seconds > 0 the leading candidates are timed for about that long; with 0 the model alone
 * decides, and the choice is reproducible. A pinned format stays. */
SPRAX_API sprax_status sprax_matrix_tune(sprax_matrix *a, int64_t expected_products,
                                         double trial_seconds);

/* Converts to the named format and pins it; "auto" lifts the pin. */
SPRAX_API sprax_status sprax_matrix_set_format(sprax_matrix *a, const char *format);

/* The format in use, valid until the next product, tuning or update. */
SPRAX_API const char *sprax_matrix_format(const sprax_matrix *a);

/* Structure, features, and the plan with its reasons. */
SPRAX_API sprax_status sprax_matrix_explain(const sprax_matrix *a, sprax_rendering how,
                                            char **text);

#endif
