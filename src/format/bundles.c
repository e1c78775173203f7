/* Several vectors at once. Interleaved, they cost one load an entry between them, and the matrix
 * is read once. A reordered storage permutes them on the way in and out. */
#include "base/memory.h"
#include "format/driver.h"
#include "format/reorder.h"
#include "kernel/bundle_kernels.h"

#include <stdatomic.h>

typedef struct {
    const spx_storage *storage;
    const spx_bundle_kernels *kernels;
    spx_columns x, y;
    void *x_bundle;
    atomic_bool not_finite;
} product;

static void *bundle_row(const spx_storage *s, void *bundle, int64_t row)
{
    return spx_element(s->type, bundle, row * SPRAX_BUNDLE);
}

static void interleave_part(void *data, spx_part part)
{
    product *job = data;
    const spx_storage *s = job->storage;
    for (int64_t i = part.begin; i < part.end; i += s->chunk)
        if (!job->kernels->interleave(&job->x, i, spx_min(i + s->chunk, part.end),
                                      bundle_row(s, job->x_bundle, i)))
            job->not_finite = true;
}

static void multiply_shares(void *data, spx_part part)
{
    const product *job = data;
    const spx_storage *s = job->storage;
    void *ax = bundle_row(s, s->bundles, part.index * spx_chunk_stride(s));
    for (spx_chunk c = spx_before_chunks(s, part); spx_next_chunk(s, part, s->chunk, &c);) {
        s->format->bundle_rows(s->self, c.begin, c.end, job->x_bundle, ax);
        job->kernels->separate(ax, c.begin, c.end, &job->y);
    }
}

sprax_status spx_multiply_bundle(spx_storage *storage, int columns, const void *x, void *y,
                                 bool *done)
{
    const int32_t *order = NULL;
    spx_storage *s = storage->format == &spx_format_reordered
                         ? spx_reordered_inner(storage->self, &order)
                         : storage;
    *done = false;
    if (!s->format->bundle_rows || spx_type_is_long(s->type)) return SPRAX_OK;

    const int64_t chunk_rows = s->schedule.parts * spx_chunk_stride(s);
    if (!s->bundles)
        s->bundles = spx_alloc(chunk_rows + s->cols, SPRAX_BUNDLE * sprax_type_size(s->type));
    if (!s->bundles) return SPRAX_ERROR_MEMORY;

    product job = {.storage = s,
                   .kernels = spx_kernels(&spx_bundle_group, s->type),
                   .x = {(void *)x, s->cols, columns, order},
                   .y = {y, s->rows, columns, order},
                   .x_bundle = bundle_row(s, s->bundles, chunk_rows)};
    spx_parallel_for(spx_parts_for(s->cols * columns), s->cols, interleave_part, &job);
    *done = !job.not_finite;
    if (*done) spx_run_shares(s, multiply_shares, &job);
    return SPRAX_OK;
}
