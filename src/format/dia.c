/* Whole diagonals: the classic DIA, with only the slots that lie inside the matrix.
 *
 * "diagonals+triangle" keeps those on and above the main one. Entry (i, i - d) is then read from
 * diagonal d at row i - d, which passed through the cache d rows earlier: nothing is scattered. */
#include "format/dia.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/layouts.h"
#include "format/padding.h"
#include "format/symmetry.h"

#include <stdatomic.h>

typedef struct {
    spx_diagonals arrays;
    int64_t slots;
    const spx_diagonal_kernels *kernels;
} dia;

typedef struct {
    const sprax_csr *a;
    dia *m;
    atomic_uchar *is_used; /* by offset plus the number of rows */
} conversion;

static void mark_offsets(void *data, spx_part part)
{
    const conversion *job = data;
    const int32_t *col = job->a->col;
    for (int64_t i = part.begin; i < part.end; i++) {
        atomic_uchar *is_used = job->is_used + (job->a->rows - i);
        for (int64_t k = job->a->start[i], end = job->a->start[i + 1]; k < end; k++)
            if (!atomic_load_explicit(&is_used[col[k]], memory_order_relaxed))
                atomic_store_explicit(&is_used[col[k]], 1, memory_order_relaxed);
    }
}

sprax_status spx_find_diagonals(const sprax_csr *a, spx_diagonals *m)
{
    const int64_t span = a->rows + a->cols;
    conversion job = {.a = a, .is_used = spx_alloc_zeroed(span, sizeof *job.is_used)};
    if (!job.is_used) return SPRAX_ERROR_MEMORY;
    spx_parallel_rows(spx_parts_for(spx_csr_entries(a)), a->rows, a->start, mark_offsets, &job);
    const unsigned char *is_used = (const unsigned char *)job.is_used;
    int64_t count = 0;
    for (int64_t k = 0; k < span; k++) count += is_used[k];
    m->offset = spx_alloc(count, sizeof *m->offset);

    for (int64_t k = 0; m->offset && m->count < count; k++)
        if (is_used[k]) m->offset[m->count++] = (int32_t)(k - a->rows);
    spx_free(job.is_used);
    return m->offset ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Returns the slots. A diagonal's rows are aligned as those of y are, where that costs little. */
static int64_t place_diagonals(const sprax_csr *a, spx_diagonals *m)
{
    enum { ALIGNMENT = 16, LONG = 256 };
    int64_t slots = 0;
    for (int64_t d = m->mirrored; d < m->count; d++) {
        const int64_t first = spx_max(-m->offset[d], 0),
                      length = spx_diagonal_length(a, m->offset[d]);
        const int64_t skipped = length < LONG ? 0 : (first - slots) & (ALIGNMENT - 1);
        m->position[d] = slots + skipped - first;
        slots += spx_odd_stride(skipped + length);
    }
    for (int64_t d = 0; d < m->mirrored; d++)
        m->position[d] = m->position[m->count - 1 - d] + m->offset[d];
    return slots;
}

static void fill(void *data, spx_part part)
{
    const conversion *job = data;
    job->m->kernels->diagonals_fill(job->a, part.begin, part.end, &job->m->arrays);
}

static sprax_status convert(const sprax_csr *a, const char *name, spx_symmetry symmetry,
                            sprax_schedule *schedule, void **self)
{
    dia *m = *self = spx_alloc_zeroed(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    m->kernels = spx_kernels(&spx_diagonal_group, a->type);
    spx_diagonals *arrays = &m->arrays;
    *arrays = (spx_diagonals){.cols = a->cols, .conjugate = symmetry == SPX_HERMITIAN};
    SPX_TRY(spx_find_diagonals(a, arrays));
    arrays->position = spx_alloc(arrays->count, sizeof *arrays->position);
    if (!arrays->position) return SPRAX_ERROR_MEMORY;
    if (symmetry != SPX_UNSYMMETRIC) arrays->mirrored = arrays->count / 2;

    const int64_t slots = m->slots = place_diagonals(a, arrays);
    const size_t size = sprax_type_size(a->type);
    SPX_TRY(spx_padding_check(a, name, (double)slots, size));
    arrays->value = spx_alloc(slots, size);
    if (!arrays->value) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(schedule->parts, a->rows, fill, &(conversion){a, m, NULL});
    spx_share_rows_evenly(a->rows, schedule);
    schedule->bytes =
        slots * (int64_t)size + arrays->count * (int64_t)(sizeof(int32_t) + sizeof(int64_t));
    return SPRAX_OK;
}

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    return convert(a, "dia", SPX_UNSYMMETRIC, schedule, self);
}

static sprax_status create_triangle(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const char *name = spx_format_diagonals_triangle.name;
    spx_symmetry symmetry;
    SPX_TRY(spx_csr_need_symmetry(a, name, &symmetry));
    return convert(a, name, symmetry, schedule, self);
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const dia *m = self;
    m->kernels->diagonals_rows(&m->arrays, begin, end, x, y);
}

const spx_diagonals *spx_dia_arrays(const void *self, int64_t *slots)
{
    *slots = ((const dia *)self)->slots;
    return &((const dia *)self)->arrays;
}

static void destroy(void *self)
{
    dia *m = self;
    spx_free(m->arrays.offset);
    spx_free(m->arrays.position);
    spx_free(m->arrays.value);
    spx_free(m);
}

const sprax_format spx_format_dia = {
    .name = "dia", .create = create, .rows = rows, .destroy = destroy};
const sprax_format spx_format_diagonals_triangle = {
    .name = "diagonals+triangle", .create = create_triangle, .rows = rows, .destroy = destroy};
