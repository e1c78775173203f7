#include "format/reorder.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/ordering.h"
#include "kernel/permute_kernels.h"

#include <string.h>

typedef struct {
    const spx_permute_kernels *kernels;
    int64_t rows, size; /* the latter of a scalar */
    int32_t *order;     /* new index to old */
    sprax_csr permuted; /* kept while `inner` borrows it */
    spx_storage *inner;
    char *x; /* in the new order */
} reordered;

typedef struct {
    const reordered *m;
    const char *x;
    char *y;
} product;

sprax_status spx_reordered_create(const sprax_csr *a, const sprax_format *inner,
                                  sprax_schedule *schedule, void **self)
{
    if (a->rows != a->cols)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "the format '%s+reorder' needs a square matrix",
                          inner->name);
    reordered *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (reordered){.kernels = spx_kernels(&spx_permute_group, a->type),
                     .rows = a->rows,
                     .size = (int64_t)sprax_type_size(a->type)};

    SPX_TRY(spx_order_rcm(a, 0, &m->order));
    int32_t *padded = spx_resize(m->order, a->rows + SPX_PERMUTE_AHEAD, sizeof *padded);
    if (!padded) return SPRAX_ERROR_MEMORY;
    m->order = padded;
    memset(padded + a->rows, 0, SPX_PERMUTE_AHEAD * sizeof *padded);
    SPX_TRY(spx_csr_permute(a, m->order, m->order, &m->permuted));
    SPX_TRY(spx_storage_create_in_parts(&m->permuted, inner->name, schedule->parts, &m->inner));
    if (!inner->borrows) spx_csr_free(&m->permuted);
    SPX_TRY(spx_storage_reserve(m->inner));
    schedule->bytes = spx_storage_bytes(m->inner) + a->rows * (int64_t)sizeof *m->order;
    m->x = spx_alloc(a->rows, (size_t)m->size);
    return m->x ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

spx_storage *spx_reordered_inner(const void *self, const int32_t **order)
{
    const reordered *m = self;
    *order = m->order;
    return m->inner;
}

static void permute_x(void *data, spx_part part)
{
    const product *job = data;
    const reordered *m = job->m;
    m->kernels->gather(part.end - part.begin, m->order + part.begin, job->x,
                       m->x + part.begin * m->size);
}

static void permute_y(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const product *job = data;
    (void)part;
    job->m->kernels->scatter(end - begin, job->m->order + begin, ax, job->y);
}

static void reordered_multiply(void *self, const void *x, void *y)
{
    const reordered *m = self;
    product job = {m, x, y};
    spx_parallel_for(spx_parts_for(m->rows), m->rows, permute_x, &job);
    spx_storage_stream(m->inner, m->x, NULL, permute_y, &job); /* reserved, so it cannot fail */
}

static void reordered_destroy(void *self)
{
    reordered *m = self;
    spx_storage_destroy(&m->inner);
    spx_csr_free(&m->permuted);
    spx_free(m->order);
    spx_free(m->x);
    spx_free(m);
}

const sprax_format spx_format_reordered = {
    .name = "+reorder", .multiply = reordered_multiply, .destroy = reordered_destroy};
