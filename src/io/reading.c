#include "io/reading.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "format/arrays.h"
#include "format/assemble.h"
#include "io/shares.h"

#include <inttypes.h>
#include <string.h>

void spx_reading_clear(spx_reading *reading)
{
    spx_csr_free(&reading->sparse);
    spx_dense_free(&reading->dense);
    spx_dense_free(&reading->rhs);
}

sprax_type spx_reading_type(const spx_reading *reading, bool is_complex)
{
    return is_complex ? sprax_type_complex(reading->real) : reading->real;
}

/* A matrix that is given by mistake for its right-hand side would fill the memory with zeros. */
static sprax_status check_may_be_columns(const spx_source *source, const sprax_csr *a)
{
    enum { FEW_COLUMNS = 100, FEW_BYTES = 64 << 20, CELLS_AN_ENTRY = 16 };
    int64_t whole[] = {a->rows, spx_csr_entries(a)};
    SPX_TRY(spx_comm_reduce_integers(source->comm, SPRAX_SUM, 2, whole));
    const double cells = (double)whole[0] * (double)a->cols;
    const double bytes = cells * (double)sprax_type_size(a->type);
    if (a->cols <= FEW_COLUMNS || bytes <= FEW_BYTES || cells <= CELLS_AN_ENTRY * (double)whole[1])
        return SPRAX_OK;
    return spx_refuse(source, 0,
                      "is a sparse matrix of %" PRId64 " x %" PRId64
                      ", which would take %.3g GB as vectors: if they are meant, give a dense file",
                      whole[0], a->cols, bytes / 1e9);
}

sprax_status spx_reading_convert(const spx_source *source, spx_reading *reading)
{
    if (reading->wanted == SPX_WANT_MATRIX && !reading->sparse.start) {
        SPX_TRY(spx_dense_to_csr(&reading->dense, &reading->sparse));
        spx_dense_free(&reading->dense);
    } else if (reading->wanted == SPX_WANT_VECTOR && reading->rhs.value) {
        const spx_dense rhs = reading->rhs;
        reading->rhs = (spx_dense){0};
        spx_reading_clear(reading);
        reading->dense = rhs;
    } else if (reading->wanted == SPX_WANT_VECTOR && reading->sparse.start) {
        SPX_TRY(check_may_be_columns(source, &reading->sparse));
        SPX_TRY(spx_csr_to_dense(&reading->sparse, source->name, &reading->dense));
        spx_csr_free(&reading->sparse);
    }
    return SPRAX_OK;
}

sprax_status spx_check_size(const spx_source *source, int64_t line, int64_t rows, int64_t cols)
{
    const sprax_status status = spx_shape_check(rows, cols);
    if (status == SPRAX_OK || line == 0) return spx_blame(source, status);
    return spx_fail_within(status, "%s:%" PRId64, source->name, line);
}

sprax_status spx_check_promise(const spx_source *source, spx_promise promise)
{
    const int64_t left = spx_source_left(source);
    if (left < INT64_MAX && promise.file_bytes > (double)left)
        return spx_refuse(source, promise.line,
                          "%.0f entries are declared, but only %" PRId64
                          " bytes follow: the file may be truncated",
                          promise.entries, left);
    const double on_this_machine = (double)source->comm->transport.node_size / source->comm->size;
    return spx_check_memory(source->name, on_this_machine * promise.memory_bytes);
}

double spx_sparse_bytes(sprax_type type, int64_t rows, double entries)
{
    const size_t triplet = 2 * sizeof(int32_t) + sprax_type_size(type);
    return 2 * ((double)rows * sizeof(int64_t) + entries * (double)triplet);
}

sprax_status spx_blame(const spx_source *source, sprax_status status)
{
    return status == SPRAX_OK ? status : spx_fail_within(status, "%s", source->name);
}

static sprax_status assemble(const spx_source *source, const sprax_arrays *arrays,
                             sprax_ownership how, spx_assembled *assembled)
{
    const double entries = how == SPRAX_BORROW ? 0 : (double)arrays->entries;
    SPX_TRY(
        spx_check_memory(source->name, spx_sparse_bytes(arrays->type, arrays->rows, entries) / 2));
    return spx_blame(source, spx_assemble(arrays, how, assembled));
}

sprax_status spx_assemble_held(const spx_source *source, const sprax_arrays *arrays, sprax_csr *a)
{
    spx_assembled assembled = {0};
    SPX_TRY(assemble(source, arrays, SPRAX_COPY, &assembled));
    *a = assembled.csr;
    return SPRAX_OK;
}

sprax_status spx_reading_assemble(const spx_source *source, const sprax_arrays *arrays,
                                  spx_reading *reading)
{
    return source->comm->size > 1 ? spx_assemble_shares(source, arrays, &reading->sparse)
                                  : spx_assemble_held(source, arrays, &reading->sparse);
}

sprax_status spx_reading_adopt(const spx_source *source, const sprax_arrays *arrays, void **col,
                               void **value, spx_reading *reading)
{
    if (arrays->layout != SPRAX_CSR || arrays->col != *col || arrays->value != *value)
        return spx_reading_assemble(source, arrays, reading);
    sprax_arrays held = *arrays;
    spx_assembled assembled = {0};
    if (source->comm->size > 1) SPX_TRY(spx_check_share(source, &held));
    SPX_TRY(assemble(source, &held, SPRAX_BORROW, &assembled));
    reading->sparse = assembled.csr;
    if (assembled.borrows_col) *col = NULL;
    if (assembled.borrows_value) *value = NULL;
    return SPRAX_OK;
}

sprax_status spx_make_ones(sprax_type type, int64_t count, void **values)
{
    const size_t size = sprax_type_size(type);
    spx_free(*values);
    char *ones = *values = spx_alloc(count, size);
    if (!ones) return SPRAX_ERROR_MEMORY;
    if (count > 0) spx_scalar_store(type, 1, ones, 0);
    for (int64_t done = 1; done < count; done *= 2)
        memcpy(ones + done * size, ones, (size_t)spx_min(done, count - done) * size);
    return SPRAX_OK;
}
