#include "format/reorder.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/ordering.h"
#include "format/storage.h"
#include "kernel/vector_kernels.h"
#include <stdlib.h>

typedef struct {
    const spx_vector_kernels *kernels;
    sprax_type type;
    int64_t rows;
    int parts;
    int32_t *order, *position; /* new index to old, and old to new */
    sprax_csr permuted;        /* kept while `inner` borrows it */
    spx_storage *inner;
    void *x, *y; /* in the new order */
    int mode;
} reordered;

typedef struct {
    const reordered *m;
    const int32_t *index;
    const void *from;
    void *to;
} permutation;

sprax_status spx_reordered_create(const sprax_csr *a, const sprax_format *inner,
                                  sprax_schedule *schedule, void **self)
{
    if (a->rows != a->cols)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "the format '%s+reorder' needs a square matrix",
                          inner->name);
    reordered *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (reordered){.kernels = spx_kernels(&spx_vector_group, a->type),
                     .type = a->type,
                     .rows = a->rows,
                     .parts = schedule->parts};
    m->mode = getenv("MODE") ? atoi(getenv("MODE")) : 0;

    SPX_TRY(spx_order_rcm(a, 0, &m->order));
    SPX_TRY(spx_csr_permute(a, m->order, m->order, &m->permuted));
    SPX_TRY(spx_storage_create_in_parts(&m->permuted, inner->name, m->parts, &m->inner));
    if (!inner->borrows) spx_csr_free(&m->permuted);

    m->position = spx_alloc(a->rows, sizeof *m->position);
    m->x = spx_alloc(a->rows, sprax_type_size(a->type));
    m->y = spx_alloc(a->rows, sprax_type_size(a->type));
    if (!m->position || !m->x || !m->y) return SPRAX_ERROR_MEMORY;
    for (int32_t i = 0; i < a->rows; i++) m->position[m->order[i]] = i;
    schedule->bytes = spx_storage_bytes(m->inner) + 2 * a->rows * (int64_t)sizeof *m->order;
    return SPRAX_OK;
}

static void gather_part(void *data, spx_part part)
{
    const permutation *job = data;
    job->m->kernels->gather(part.end - part.begin, job->index + part.begin, job->from,
                            spx_element(job->m->type, job->to, part.begin));
}
static void scatter_part(void *data, spx_part part)
{
    const permutation *job = data;
    job->m->kernels->scatter(part.end - part.begin, job->index + part.begin,
                             spx_element(job->m->type, job->from, part.begin), job->to);
}
static void sink(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const permutation *job = data;
    (void)part;
    job->m->kernels->scatter(end - begin, job->index + begin, ax, job->to);
}

static void reordered_multiply(void *self, const void *x, void *y)
{
    const reordered *m = self;
    const int parts = (int)spx_min(m->parts, spx_parts_for(INT32_MAX));
    if (m->mode & 4) {
    } else if (m->mode & 2)
        spx_parallel_for(parts, m->rows, scatter_part, &(permutation){m, m->position, x, m->x});
    else
        spx_parallel_for(parts, m->rows, gather_part, &(permutation){m, m->order, x, m->x});
    if (m->mode & 1) {
        spx_storage_stream(m->inner, m->x, sink, &(permutation){m, m->order, NULL, y});
        return;
    }
    spx_storage_multiply(m->inner, 1, m->x, m->y); /* one column cannot fail */
    if (m->mode & 8) return;
    spx_parallel_for(parts, m->rows, gather_part, &(permutation){m, m->position, m->y, y});
}

static void reordered_destroy(void *self)
{
    reordered *m = self;
    spx_storage_destroy(&m->inner);
    spx_csr_free(&m->permuted);
    spx_free(m->order);
    spx_free(m->position);
    spx_free(m->x);
    spx_free(m->y);
    spx_free(m);
}

const sprax_format spx_format_reordered = {
    .name = "+reorder", .multiply = reordered_multiply, .destroy = reordered_destroy};
