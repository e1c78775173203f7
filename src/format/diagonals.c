/* Diagonals chosen slice by slice. Unlike DIA, it pays for a diagonal only where there are entries
 * on it, so it also suits periodic boundaries, wells, and bands that shift along the matrix. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/padding.h"
#include "format/schedule.h"
#include "kernel/diagonal_kernels.h"

typedef struct {
    spx_strips arrays;
    const spx_diagonal_kernels *kernels;
} strips;

typedef struct {
    const sprax_csr *a;
    const strips *m; /* strips are counted while its values are NULL, and written afterwards */
    const sprax_schedule *schedule;
} conversion;

static void visit_slices(void *data, spx_part part)
{
    const conversion *job = data;
    const spx_strips *arrays = &job->m->arrays;
    const int64_t height = job->schedule->granule, end = job->schedule->boundary[part.end];
    for (int64_t i = job->schedule->boundary[part.begin]; i < end; i += height) {
        const int64_t count = job->m->kernels->slice_strips(job->a, i, spx_min(i + height, end),
                                                            arrays->value ? arrays : NULL);
        if (!arrays->value) arrays->start[i / height + 1] = count;
    }
}

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const size_t size = sprax_type_size(a->type);
    const int64_t height = SPX_STRIP_BYTES / (int64_t)size,
                  slices = (a->rows + height - 1) / height;
    strips *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    int64_t *start = spx_alloc(slices + 1, sizeof *start);
    *m = (strips){{.cols = a->cols, .start = start}, spx_kernels(&spx_diagonal_group, a->type)};
    if (!start) return SPRAX_ERROR_MEMORY;
    spx_schedule_align(schedule, height);
    conversion job = {a, m, schedule};
    spx_parallel_for(schedule->parts, schedule->parts, visit_slices, &job);
    start[0] = 0;
    for (int64_t s = 0; s < slices; s++) start[s + 1] += start[s];

    const int64_t count = start[slices];
    SPX_TRY(spx_padding_check(a, "diagonals", (double)(count * height), size));
    m->arrays.offset = spx_alloc(count, sizeof(int32_t));
    m->arrays.value = spx_alloc(count, SPX_STRIP_BYTES);
    if (!m->arrays.offset || !m->arrays.value) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(schedule->parts, schedule->parts, visit_slices, &job);
    for (int p = 1; p < schedule->parts; p++)
        schedule->boundary[p] =
            spx_min(spx_row_boundary(slices, start, p, schedule->parts) * height, a->rows);
    schedule->bytes = count * (int64_t)(SPX_STRIP_BYTES + sizeof(int32_t)) +
                      (slices + 1) * (int64_t)sizeof *start;
    return SPRAX_OK;
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const strips *m = self;
    m->kernels->strips_rows(&m->arrays, begin, end, x, y);
}

static void destroy(void *self)
{
    strips *m = self;
    spx_free(m->arrays.start);
    spx_free(m->arrays.offset);
    spx_free(m->arrays.value);
    spx_free(m);
}

const sprax_format spx_format_diagonals = {
    .name = "diagonals", .create = create, .rows = rows, .destroy = destroy};
