#include "format/row_builder.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"

#include <math.h>
#include <stdatomic.h>

static void resize_arrays(spx_row_buffer *buffer, int64_t size)
{
    int32_t *col = spx_resize(buffer->col, size, sizeof *col);
    if (col) buffer->col = col;
    void *value = spx_resize(buffer->value, size, buffer->value_size);
    if (value) buffer->value = value;
    if (!col || !value) buffer->status = SPRAX_ERROR_MEMORY;
}

static bool resize(spx_row_buffer *buffer, int64_t room)
{
    resize_arrays(buffer, buffer->count); /* so that growing copies only what is in use */
    resize_arrays(buffer, room);
    buffer->room = buffer->status == SPRAX_OK ? room : 0;
    return buffer->status == SPRAX_OK;
}

bool spx_row_buffer_grow(spx_row_buffer *buffer, int64_t more)
{
    if ((double)buffer->count > buffer->most) buffer->status = SPRAX_ERROR_UNSUPPORTED;
    return buffer->status == SPRAX_OK && resize(buffer, 2 * buffer->count + more);
}

void *spx_row_buffer_scratch(spx_row_buffer *buffer, int64_t count, size_t size)
{
    void **block = &buffer->scratch[buffer->scratch_count++];
    if (!*block) *block = spx_alloc_zeroed(count, size);
    if (!*block) buffer->status = SPRAX_ERROR_MEMORY;
    return *block;
}

typedef struct {
    const spx_row_job *job;
    int64_t *start;
    atomic_bool interrupted;
    struct {
        spx_row_buffer buffer;
        int64_t begin, end; /* rows */
    } * part;
} building;

static void build_part(void *data, spx_part part)
{
    enum { WORK_BETWEEN_POLLS = 1 << 22 };
    building *all = data;
    const spx_row_job *job = all->job;
    spx_row_buffer buffer = {.end = all->start + 1,
                             .value_size = sprax_type_size(job->type),
                             .most = job->most > 0 ? job->most : INFINITY};
    /* The first part's buffer becomes the matrix. */
    resize(&buffer, part.index == 0 ? job->likely : job->likely / part.count);
    const int64_t run = 1 + job->rows / job->group / (1 + job->work / WORK_BETWEEN_POLLS);
    for (int64_t first = part.begin; first < part.end && buffer.status == SPRAX_OK; first += run) {
        buffer.scratch_count = 0;
        job->build(job->data, first, spx_min(first + run, part.end), &buffer);
        if (part.index == 0 && spx_poll_interrupt() != SPRAX_OK) all->interrupted = true;
        if (all->interrupted) buffer.status = SPRAX_ERROR_INTERRUPTED;
    }
    for (int i = 0; i < buffer.scratch_count; i++) spx_free(buffer.scratch[i]);
    if (part.index > 0 && buffer.status == SPRAX_OK) resize(&buffer, buffer.count);
    all->part[part.index].buffer = buffer;
    all->part[part.index].begin = part.begin * job->group;
    all->part[part.index].end = part.end * job->group;
}

/* Appends the other parts to the first. */
static sprax_status join(const building *all, int parts)
{
    spx_row_buffer *whole = &all->part[0].buffer;
    int64_t entries = 0;
    for (int p = 0; p < parts; p++) {
        if (all->part[p].buffer.status != SPRAX_OK) return all->part[p].buffer.status;
        entries += all->part[p].buffer.count;
    }
    if ((double)entries > whole->most) return SPRAX_ERROR_UNSUPPORTED;
    if (entries > whole->room && !resize(whole, entries)) return SPRAX_ERROR_MEMORY;
    for (int p = 1; p < parts; p++) {
        const spx_row_buffer *own = &all->part[p].buffer;
        spx_parallel_copy(whole->col + whole->count, own->col,
                          (size_t)own->count * sizeof *own->col);
        spx_parallel_copy(spx_element(all->job->type, whole->value, whole->count), own->value,
                          (size_t)own->count * own->value_size);
        for (int64_t i = all->part[p].begin; i < all->part[p].end; i++) own->end[i] += whole->count;
        whole->count += own->count;
    }
    resize(whole, entries);
    return SPRAX_OK;
}

sprax_status spx_build_rows(const spx_row_job *job, sprax_csr *a)
{
    const int parts = spx_parts_for(job->work);
    const int64_t groups = job->rows / job->group;
    building all = {job, spx_alloc(job->rows + 1, sizeof *all.start), false,
                    spx_alloc_zeroed(parts, sizeof *all.part)};
    sprax_status status = SPRAX_ERROR_MEMORY;
    *a = (sprax_csr){job->type, job->rows, job->cols, all.start, NULL, NULL};
    if (all.start && all.part) {
        all.start[0] = 0;
        if (job->weight)
            spx_parallel_rows(parts, groups, job->weight, build_part, &all);
        else
            spx_parallel_for(parts, groups, build_part, &all);
        status = join(&all, parts);
        a->col = all.part[0].buffer.col;
        a->value = all.part[0].buffer.value;
        for (int p = 1; p < parts; p++) {
            spx_free(all.part[p].buffer.col);
            spx_free(all.part[p].buffer.value);
        }
    }
    spx_free(all.part);
    if (status != SPRAX_OK) spx_csr_free(a);
    if (status == SPRAX_ERROR_UNSUPPORTED) return sprax_fail(status, "the result is too dense");
    return status == SPRAX_ERROR_MEMORY ? spx_fail_memory() : status;
}
