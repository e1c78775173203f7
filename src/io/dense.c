/* Between dense columns and CSR. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/reading.h"

#include <string.h>

sprax_status spx_dense_zeros(const char *name, sprax_type type, int64_t rows, int64_t columns,
                             spx_dense *dense)
{
    const size_t size = sprax_type_size(type);
    SPX_TRY(spx_check_memory(name, (double)rows * (double)columns * (double)size));
    *dense = (spx_dense){type, rows, columns, spx_alloc_zeroed(rows * columns, size)};
    return dense->value ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

void spx_dense_free(spx_dense *dense)
{
    spx_free(dense->value);
    *dense = (spx_dense){0};
}

sprax_status spx_dense_from_rows(spx_dense *dense)
{
    const int64_t rows = dense->rows, columns = dense->columns;
    if (rows <= 1 || columns <= 1) return SPRAX_OK;
    const size_t size = sprax_type_size(dense->type);
    char *to = spx_alloc(rows * columns, size);
    if (!to) return SPRAX_ERROR_MEMORY;
    const char *from = dense->value;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            memcpy(to + (j * rows + i) * size, from + (i * columns + j) * size, size);
    spx_free(dense->value);
    dense->value = to;
    return SPRAX_OK;
}

static bool is_entry(const spx_dense *dense, int64_t index)
{
    return spx_scalar_load(dense->type, dense->value, index) != 0;
}

/* The columns of A are the rows of its transpose, so that is made first. */
sprax_status spx_dense_to_csr(const spx_dense *dense, sprax_csr *a)
{
    const int64_t rows = dense->rows, length = rows * dense->columns;
    const size_t size = sprax_type_size(dense->type);
    int64_t entries = 0;
    for (int64_t k = 0; k < length; k++) entries += is_entry(dense, k);

    sprax_csr t = {0};
    if (!spx_memory_fits(spx_sparse_bytes(dense->type, rows + dense->columns, (double)entries)))
        return spx_fail_memory();
    sprax_status status = spx_csr_allocate(dense->type, dense->columns, rows, entries, &t);
    for (int64_t j = 0, next = 0; j < dense->columns && status == SPRAX_OK; j++) {
        for (int64_t i = 0; i < rows; i++) {
            if (!is_entry(dense, j * rows + i)) continue;
            t.col[next] = (int32_t)i;
            memcpy((char *)t.value + next++ * size, (char *)dense->value + (j * rows + i) * size,
                   size);
        }
        t.start[j + 1] = next;
        if (rows > 0) status = spx_poll_interrupt();
    }
    if (status == SPRAX_OK) status = spx_csr_transpose(&t, false, a);
    spx_csr_free(&t);
    return status;
}

sprax_status spx_csr_to_dense(const sprax_csr *a, const char *name, spx_dense *dense)
{
    const size_t size = sprax_type_size(a->type);
    SPX_TRY(spx_dense_zeros(name, a->type, a->rows, a->cols, dense));
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            memcpy((char *)dense->value + (a->col[k] * a->rows + i) * size,
                   (char *)a->value + k * size, size);
    return SPRAX_OK;
}
