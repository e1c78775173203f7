/* Products with the caller's plain arrays, in either order. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/plain.h"
#include "linalg/matrix.h"

#include <inttypes.h>

/* The extents of x and y in y = op(A) x. */
typedef struct {
    int64_t in, out;
} sides;

static sides sides_of(const sprax_matrix *a, sprax_transpose op)
{
    return op == SPRAX_NO_TRANSPOSE ? (sides){a->cols.local, a->rows.local}
                                    : (sides){a->rows.local, a->cols.local};
}

static bool is_stored_on_host(const sprax_matrix *a)
{
    return !a->free_form.apply && !a->device && !a->shared;
}

static sprax_status multiply_columns(const sprax_matrix *a, sprax_transpose op, int64_t columns,
                                     const void *x, void *y)
{
    if (is_stored_on_host(a)) {
        spx_storage *storage = NULL;
        SPX_TRY(spx_matrix_storage(a, op, columns, &storage));
        return sides_of(a, op).out > 0 ? spx_storage_multiply(storage, columns, x, y) : SPRAX_OK;
    }
    const sides n = sides_of(a, op);
    sprax_vector *in = NULL, *out = NULL;
    sprax_status status = sprax_vector_from_array(a->type, n.in, columns, x, SPRAX_BORROW, &in);
    if (status == SPRAX_OK)
        status = sprax_vector_from_array(a->type, n.out, columns, y, SPRAX_BORROW, &out);
    if (status == SPRAX_OK) status = spx_matrix_multiply(a, op, in, out);
    sprax_vector_destroy(&in);
    sprax_vector_destroy(&out);
    return status;
}

static sprax_status multiply_by_way_of_columns(const sprax_matrix *a, sprax_transpose op,
                                               int64_t columns, const void *x, void *y)
{
    const sides n = sides_of(a, op);
    const size_t size = sprax_type_size(a->type);
    void *in = spx_alloc(n.in * columns, size), *out = spx_alloc(n.out * columns, size);
    sprax_status status = SPRAX_ERROR_MEMORY;
    if (in && out) {
        spx_values_reorder(size, n.in, columns, SPRAX_COLUMN_MAJOR, x, in);
        status = multiply_columns(a, op, columns, in, out);
    }
    if (status == SPRAX_OK) spx_values_reorder(size, n.out, columns, SPRAX_ROW_MAJOR, out, y);
    spx_free(in);
    spx_free(out);
    return status;
}

/* One pass over the CSR arrays serves all the vectors. A format repays their two moves, to fresh
 * memory, only if they are few and its own pass for each is far cheaper. */
static sprax_status format_beats_csr(const sprax_matrix *a, sprax_transpose op, int64_t columns,
                                     bool *beats)
{
    enum { MOST_COLUMNS = 4, BYTES_A_MOVED_BYTE = 3 };
    *beats = false;
    if (columns > MOST_COLUMNS) return SPRAX_OK;
    spx_storage *storage = NULL;
    SPX_TRY(spx_matrix_storage(a, op, 0, &storage));
    const int64_t size = (int64_t)sprax_type_size(a->type);
    const int64_t moves = BYTES_A_MOVED_BYTE * (a->rows.local + a->cols.local) * size;
    *beats = columns * (spx_storage_bytes(storage) + moves) < spx_csr_bytes(spx_matrix_csr(a));
    return SPRAX_OK;
}

sprax_status spx_matrix_multiply_row_major(const sprax_matrix *a, sprax_transpose op,
                                           int64_t columns, const void *x, void *y)
{
    bool by_columns = !is_stored_on_host(a) || !spx_matrix_csr(a);
    if (!by_columns) SPX_TRY(format_beats_csr(a, op, columns, &by_columns));
    if (by_columns) return multiply_by_way_of_columns(a, op, columns, x, y);
    const sprax_csr *rows = spx_matrix_rows_of(a, op, columns);
    return rows ? spx_csr_multiply_row_major(rows, SPRAX_NO_TRANSPOSE, columns, x, y)
                : spx_csr_multiply_row_major(spx_matrix_csr(a), op, columns, x, y);
}

static sprax_status check_arrays(const sprax_matrix *a, sprax_transpose op, int64_t columns,
                                 const void *x, const void *y)
{
    if (columns < 0 || columns > SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_INPUT, "an array cannot have %" PRId64 " columns", columns);
    const size_t row_bytes = (size_t)columns * sprax_type_size(a->type);
    const size_t x_bytes = (size_t)sides_of(a, op).in * row_bytes;
    const size_t y_bytes = (size_t)sides_of(a, op).out * row_bytes;
    if (!x && x_bytes) return spx_fail_null("x");
    if (!y && y_bytes) return spx_fail_null("y");
    if (x_bytes && y_bytes && (uintptr_t)x < (uintptr_t)y + y_bytes &&
        (uintptr_t)y < (uintptr_t)x + x_bytes)
        return sprax_fail(SPRAX_ERROR_INPUT, "x and y overlap in memory");
    return SPRAX_OK;
}

static sprax_status multiply_array(const sprax_matrix *a, sprax_transpose op, sprax_order order,
                                   int64_t columns, const void *x, void *y)
{
    if (a->rows.map)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                          "a distributed matrix multiplies vectors, not plain arrays");
    if ((unsigned)order > SPRAX_ROW_MAJOR)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_order", (int)order);
    SPX_TRY(spx_matrix_check_op(a, op));
    SPX_TRY(check_arrays(a, op, columns, x, y));
    return order == SPRAX_ROW_MAJOR && columns > 1
               ? spx_matrix_multiply_row_major(a, op, columns, x, y)
               : multiply_columns(a, op, columns, x, y);
}

sprax_status sprax_matrix_multiply_array(const sprax_matrix *a, sprax_transpose op,
                                         sprax_order order, int64_t columns, const void *x, void *y)
{
    if (!a) return spx_fail_null("a");
    const spx_scope outer = spx_matrix_enter(a);
    const sprax_status status = multiply_array(a, op, order, columns, x, y);
    spx_matrix_leave(a, outer);
    return status;
}
