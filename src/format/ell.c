/* ELLPACK: every row padded to the longest, stored by columns of slots. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/padding.h"
#include "kernel/classic_kernels.h"

typedef struct {
    spx_ell arrays;
    const spx_classic_kernels *kernels;
    const sprax_csr *source; /* while converting */
} ell;

static void fill(void *data, spx_part part)
{
    const ell *m = data;
    m->kernels->ell_fill(m->source, part.begin, part.end, &m->arrays);
}

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const size_t value_size = sprax_type_size(a->type), slot_size = value_size + sizeof *a->col;
    const int64_t width = spx_longest_row(a), stride = spx_odd_stride(a->rows);
    SPX_TRY(spx_padding_check(a, "ell", (double)stride * (double)width, slot_size));
    ell *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (ell){{stride, width, spx_alloc(stride * width, sizeof *a->col),
                spx_alloc(stride * width, value_size)},
               spx_kernels(&spx_classic_group, a->type),
               a};
    if (!m->arrays.col || !m->arrays.value) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(schedule->parts, a->rows, fill, m);
    spx_share_rows_evenly(a->rows, schedule);
    schedule->bytes = a->rows * width * (int64_t)slot_size;
    return SPRAX_OK;
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const ell *m = self;
    m->kernels->ell_rows(&m->arrays, begin, end, x, y);
}

static void destroy(void *self)
{
    ell *m = self;
    spx_free(m->arrays.col);
    spx_free(m->arrays.value);
    spx_free(m);
}

const sprax_format spx_format_ell = {
    .name = "ell", .create = create, .rows = rows, .destroy = destroy};
