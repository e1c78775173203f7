/* Vectors: making them, viewing them and opening their values. */
#include "linalg/vector.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/arrays.h"
#include "runtime/stream.h"

#include <assert.h>
#include <inttypes.h>

static size_t bytes_of(const sprax_vector *x)
{
    return (size_t)spx_vector_length(x) * sprax_type_size(x->type);
}

static size_t offset_of(const sprax_vector *x)
{
    return (size_t)x->first * sprax_type_size(x->type);
}

/* A handle with no array yet. */
static sprax_status make_handle(sprax_type type, spx_extent rows, int64_t columns, sprax_vector **x)
{
    if (!x) return spx_fail_null("x");
    *x = NULL;
    SPX_TRY(spx_type_check(type));
    SPX_TRY(spx_shape_check(rows.local, columns));
    if ((double)rows.local * (double)columns * (double)sprax_type_size(type) > (double)SIZE_MAX / 4)
        return spx_fail_memory();
    *x = spx_alloc(1, sizeof **x);
    if (!*x) return SPRAX_ERROR_MEMORY;
    **x = (sprax_vector){type, rows, columns, NULL, 0};
    sprax_distribution_retain(rows.map);
    return SPRAX_OK;
}

static sprax_status keep_on_success(sprax_status status, sprax_vector **x)
{
    if (status != SPRAX_OK) sprax_vector_destroy(x);
    return status;
}

sprax_status spx_vector_allocate(sprax_type type, spx_extent rows, int64_t columns,
                                 sprax_vector **x)
{
    SPX_TRY(make_handle(type, rows, columns, x));
    return keep_on_success(spx_array_create(bytes_of(*x), &(*x)->array), x);
}

sprax_status spx_vector_like(const sprax_vector *model, sprax_vector **x)
{
    SPX_TRY(spx_vector_allocate(model->type, model->rows, model->columns, x));
    spx_array_prefer((*x)->array, spx_array_preferred(model->array));
    return SPRAX_OK;
}

sprax_status spx_vector_adopt(sprax_type type, int64_t rows, int64_t columns, void *values,
                              sprax_vector **x)
{
    const sprax_status status = make_handle(type, spx_extent_serial(rows), columns, x);
    if (status == SPRAX_OK)
        return keep_on_success(spx_array_adopt(bytes_of(*x), values, &(*x)->array), x);
    spx_free(values);
    return status;
}

sprax_status sprax_vector_create_on(const sprax_context *context, sprax_type type, int64_t rows,
                                    int64_t columns, sprax_vector **x)
{
    SPX_TRY(spx_vector_allocate(type, spx_extent_serial(rows), columns, x));
    sprax_vector_prefer(*x, context);
    return keep_on_success(sprax_vector_fill(0, *x), x);
}

sprax_status sprax_vector_create(sprax_type type, int64_t rows, int64_t columns, sprax_vector **x)
{
    return sprax_vector_create_on(NULL, type, rows, columns, x);
}

sprax_status sprax_vector_from_array(sprax_type type, int64_t rows, int64_t columns,
                                     const void *values, sprax_ownership how, sprax_vector **x)
{
    SPX_TRY(make_handle(type, spx_extent_serial(rows), columns, x));
    const size_t bytes = bytes_of(*x);
    if (!values && bytes > 0) return keep_on_success(spx_fail_null("values"), x);
    if (how == SPRAX_BORROW)
        return keep_on_success(spx_array_borrow(bytes, (void *)values, &(*x)->array), x);
    void *copy = spx_duplicate(values, (int64_t)bytes, 1);
    return keep_on_success(copy ? spx_array_adopt(bytes, copy, &(*x)->array) : SPRAX_ERROR_MEMORY,
                           x);
}

sprax_status sprax_vector_from_device(const sprax_context *context, sprax_type type, int64_t rows,
                                      int64_t columns, void *values, void *stream, sprax_vector **x)
{
    if (!context || !context->device)
        return sprax_vector_from_array(type, rows, columns, values, SPRAX_BORROW, x);
    SPX_TRY(make_handle(type, spx_extent_serial(rows), columns, x));
    const size_t bytes = bytes_of(*x);
    if (!values && bytes > 0) return keep_on_success(spx_fail_null("values"), x);
    if ((uintptr_t)values % sprax_type_size(type) != 0)
        return keep_on_success(
            sprax_fail(SPRAX_ERROR_INPUT, "values on a device must be aligned to their size"), x);
    return keep_on_success(spx_array_borrow_device(context, bytes, values, stream, &(*x)->array),
                           x);
}

sprax_status sprax_vector_clone(const sprax_vector *x, sprax_vector **copy)
{
    if (copy) *copy = NULL;
    if (!x) return spx_fail_null("x");
    sprax_status status = copy ? spx_vector_like(x, copy) : spx_fail_null("copy");
    if (status == SPRAX_OK) status = sprax_vector_assign(1, x, *copy);
    return keep_on_success(sprax_comm_agree(x->rows.comm, status), copy);
}

sprax_vector spx_vector_columns(const sprax_vector *x, int64_t first, int64_t count)
{
    return (sprax_vector){x->type, x->rows, count, x->array, x->first + first * x->rows.local};
}

sprax_status sprax_vector_view(const sprax_vector *x, int64_t first, int64_t count,
                               sprax_vector **view)
{
    if (view) *view = NULL;
    if (!x || !view) return spx_fail_null(x ? "view" : "x");
    if (first < 0 || count < 0 || count > x->columns - first)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "cannot view %" PRId64 " columns from column %" PRId64 " of %" PRId64,
                          count, first, x->columns);
    SPX_TRY(make_handle(x->type, x->rows, count, view));
    **view = spx_vector_columns(x, first, count);
    spx_array_retain(x->array);
    return SPRAX_OK;
}

void sprax_vector_destroy(sprax_vector **x)
{
    if (!x || !*x) return;
    spx_array_destroy(&(*x)->array);
    sprax_distribution_destroy((sprax_distribution **)&(*x)->rows.map);
    spx_free(*x);
    *x = NULL;
}

sprax_type sprax_vector_type(const sprax_vector *x)
{
    return x->type;
}

int64_t sprax_vector_rows(const sprax_vector *x)
{
    return x->rows.global;
}

int64_t sprax_vector_columns(const sprax_vector *x)
{
    return x->columns;
}

void sprax_vector_prefer(sprax_vector *x, const sprax_context *context)
{
    if (x) spx_array_prefer(x->array, context && context->device ? context : NULL);
}

const sprax_context *sprax_vector_context(const sprax_vector *x)
{
    const sprax_context *device = spx_array_device(x->array);
    return device ? device : sprax_context_host();
}

sprax_status spx_vector_prefetch(const sprax_vector *x, const sprax_context *context)
{
    return spx_array_prefetch(x->array, context, offset_of(x), bytes_of(x));
}

static sprax_status open_values(const sprax_vector *x, const sprax_context *context,
                                sprax_access how, void **values)
{
    return spx_array_access(x->array, context, how, offset_of(x), bytes_of(x), values);
}

sprax_status sprax_vector_access(const sprax_vector *x, const sprax_context *context,
                                 sprax_access how, void **values)
{
    if (!x || !values) return spx_fail_null(x ? "values" : "x");
    if (context && context->device) SPX_TRY(spx_stream_submit(spx_context_stream(context)));
    return open_values(x, context, how, values);
}

sprax_status sprax_vector_release(const sprax_vector *x, sprax_access how)
{
    return x ? spx_array_release(x->array, how, offset_of(x), bytes_of(x)) : SPRAX_OK;
}

static bool same_values(const sprax_vector *x, const sprax_vector *y)
{
    return x->array == y->array && offset_of(x) == offset_of(y) && bytes_of(x) == bytes_of(y);
}

bool spx_vectors_overlap(const sprax_vector *x, const sprax_vector *y)
{
    uintptr_t from_x = offset_of(x), from_y = offset_of(y);
    if (x->array != y->array) { /* two arrays may borrow the same memory */
        const void *host_x = spx_array_address(x->array);
        const void *host_y = spx_array_address(y->array);
        if (!host_x || !host_y) return false;
        from_x += (uintptr_t)host_x;
        from_y += (uintptr_t)host_y;
    }
    return bytes_of(x) && bytes_of(y) && from_x < from_y + bytes_of(y) &&
           from_y < from_x + bytes_of(x);
}

sprax_status spx_vectors_agree(const sprax_vector *x, const sprax_vector *y)
{
    if (!x || !y) return spx_fail_null(x ? "y" : "x");
    if (x->rows.global != y->rows.global || x->columns != y->columns)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the vectors differ in shape: %" PRId64 " x %" PRId64 " and %" PRId64
                          " x %" PRId64,
                          x->rows.global, x->columns, y->rows.global, y->columns);
    if (spx_extent_is_shared(x->rows) && spx_extent_is_shared(y->rows) &&
        x->rows.comm != y->rows.comm)
        return sprax_fail(SPRAX_ERROR_INPUT, "the vectors are on different communicators");
    if (!spx_extents_match(x->rows, y->rows))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the vectors differ in distribution (%s and %s): use "
                          "sprax_vector_redistribute",
                          spx_extent_kind(x->rows), spx_extent_kind(y->rows));
    if (x->type != y->type)
        return sprax_fail(SPRAX_ERROR_INPUT, "the vectors differ in type: %s and %s",
                          sprax_type_name(x->type), sprax_type_name(y->type));
    return SPRAX_OK;
}

void *spx_open(spx_accesses *open, const sprax_vector *x, sprax_access how)
{
    void *values = NULL;
    if (open->status != SPRAX_OK) return NULL;
    for (int i = 0; i < open->count; i++)
        if (same_values(open->held[i].vector, x)) return open->held[i].values;
    assert(open->count < SPX_MAX_ACCESSES);
    open->status = open_values(x, open->context, how, &values);
    if (open->status != SPRAX_OK) return NULL;
    open->held[open->count].vector = x;
    open->held[open->count].how = how;
    return open->held[open->count++].values = values;
}

sprax_status spx_close(spx_accesses *open)
{
    while (open->count > 0) {
        open->count--;
        const sprax_status status =
            sprax_vector_release(open->held[open->count].vector, open->held[open->count].how);
        if (open->status == SPRAX_OK) open->status = status;
    }
    return open->status;
}
