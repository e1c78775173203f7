#include "format/reorder.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/ordering.h"
#include "format/storage.h"
#include "kernel/vector_kernels.h"

/* The matrix pushes the caller's vectors out of cache between products, and no processor foresees
 * a permutation: elements are fetched this far ahead, and moved in batches. */
enum { AHEAD = 256, BATCH = 32 };

typedef struct {
    const spx_vector_kernels *kernels;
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
    *m = (reordered){.kernels = spx_kernels(&spx_vector_group, a->type),
                     .rows = a->rows,
                     .size = (int64_t)sprax_type_size(a->type)};

    SPX_TRY(spx_order_rcm(a, 0, &m->order));
    SPX_TRY(spx_csr_permute(a, m->order, m->order, &m->permuted));
    SPX_TRY(spx_storage_create_in_parts(&m->permuted, inner->name, schedule->parts, &m->inner));
    if (!inner->borrows) spx_csr_free(&m->permuted);
    SPX_TRY(spx_storage_reserve(m->inner));
    schedule->bytes = spx_storage_bytes(m->inner) + a->rows * (int64_t)sizeof *m->order;
    m->x = spx_alloc(a->rows, (size_t)m->size);
    return m->x ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Starts fetching a later batch of the caller's vector, and returns the length of this one. */
static int64_t start_batch(const reordered *m, const char *vector, int64_t begin, int64_t end)
{
    if (begin + AHEAD + BATCH <= m->rows)
        for (int i = 0; i < BATCH; i++)
            __builtin_prefetch(vector + m->order[begin + AHEAD + i] * m->size);
    return spx_min(BATCH, end - begin);
}

static void permute_x(void *data, spx_part part)
{
    const product *job = data;
    const reordered *m = job->m;
    for (int64_t i = part.begin; i < part.end; i += BATCH)
        m->kernels->gather(start_batch(m, job->x, i, part.end), m->order + i, job->x,
                           m->x + i * m->size);
}

static void permute_y(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const product *job = data;
    const reordered *m = job->m;
    (void)part;
    for (int64_t i = begin; i < end; i += BATCH)
        m->kernels->scatter(start_batch(m, job->y, i, end), m->order + i,
                            (const char *)ax + (i - begin) * m->size, job->y);
}

static void reordered_multiply(void *self, const void *x, void *y)
{
    const reordered *m = self;
    product job = {m, x, y};
    spx_parallel_for(spx_parts_for(m->rows), m->rows, permute_x, &job);
    spx_storage_stream(m->inner, m->x, permute_y, &job); /* reserved, so it cannot fail */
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
