/* Between dense columns and CSR. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "comm/spans.h"
#include "io/reading.h"
#include "linalg/vector.h"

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

/* Passes that go across the columns take this many rows at a time, which then stay in cache. */
enum { BAND = 64 };

typedef struct {
    spx_dense dense;
    sprax_csr a;
} conversion;

static void for_rows(spx_loop_body body, conversion *c)
{
    spx_parallel_for(spx_parts_for(c->dense.rows * c->dense.columns), c->dense.rows, body, c);
}

sprax_status spx_dense_from_rows(spx_dense *dense)
{
    if (dense->rows <= 1 || dense->columns <= 1) return SPRAX_OK;
    const size_t size = sprax_type_size(dense->type);
    void *by_columns = spx_alloc(dense->rows * dense->columns, size);
    if (!by_columns) return SPRAX_ERROR_MEMORY;
    spx_values_reorder(size, dense->rows, dense->columns, SPRAX_COLUMN_MAJOR, dense->value,
                       by_columns);
    spx_free(dense->value);
    dense->value = by_columns;
    return SPRAX_OK;
}

static inline bool is_entry(const spx_dense *dense, int64_t index)
{
    if (dense->type == SPRAX_DOUBLE) return ((const double *)dense->value)[index] != 0;
    if (dense->type == SPRAX_FLOAT) return ((const float *)dense->value)[index] != 0;
    return spx_scalar_load(dense->type, dense->value, index) != 0;
}

static void count_entries(void *data, spx_part part)
{
    const conversion c = *(const conversion *)data;
    for (int64_t j = 0; j < c.dense.columns; j++)
        for (int64_t i = part.begin; i < part.end; i++)
            c.a.start[i + 1] += is_entry(&c.dense, j * c.dense.rows + i);
}

static void list_entries(void *data, spx_part part)
{
    const conversion c = *(const conversion *)data;
    const size_t size = sprax_type_size(c.dense.type);
    for (int64_t first = part.begin; first < part.end; first += BAND) {
        const int64_t rows = spx_min(BAND, part.end - first);
        int64_t next[BAND];
        memcpy(next, c.a.start + first, (size_t)rows * sizeof *next);
        for (int64_t j = 0; j < c.dense.columns; j++)
            for (int64_t i = 0, k = j * c.dense.rows + first; i < rows; i++, k++) {
                if (!is_entry(&c.dense, k)) continue;
                c.a.col[next[i]] = (int32_t)j;
                spx_copy_item(size, c.dense.value, k, c.a.value, next[i]++);
            }
    }
}

static sprax_status compress(conversion *c)
{
    sprax_csr *a = &c->a;
    if (!spx_memory_fits(spx_sparse_bytes(a->type, a->rows, 0) / 2)) return spx_fail_memory();
    a->start = spx_alloc_zeroed(a->rows + 1, sizeof *a->start);
    if (!a->start) return SPRAX_ERROR_MEMORY;
    if (a->rows > 0) for_rows(count_entries, c);
    for (int64_t i = 0; i < a->rows; i++) a->start[i + 1] += a->start[i];
    SPX_TRY(spx_poll_interrupt());
    const int64_t entries = spx_csr_entries(a);
    if (!spx_memory_fits(spx_sparse_bytes(a->type, 0, (double)entries) / 2))
        return spx_fail_memory();
    a->col = spx_alloc(entries, sizeof *a->col);
    a->value = spx_alloc(entries, sprax_type_size(a->type));
    if (!a->col || !a->value) return SPRAX_ERROR_MEMORY;
    for_rows(list_entries, c);
    return SPRAX_OK;
}

sprax_status spx_dense_to_csr(const spx_dense *dense, sprax_csr *a)
{
    conversion c = {*dense,
                    .a = {.type = dense->type, .rows = dense->rows, .cols = dense->columns}};
    const sprax_status status = compress(&c);
    if (status != SPRAX_OK) spx_csr_free(&c.a);
    *a = c.a;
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
