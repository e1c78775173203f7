/* Every element, by rows. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/layouts.h"
#include "format/padding.h"
#include "kernel/classic_kernels.h"

typedef struct {
    int64_t cols;
    void *value;
    const spx_classic_kernels *kernels;
    const sprax_csr *source; /* while converting */
} dense;

static void fill(void *data, spx_part part)
{
    const dense *m = data;
    m->kernels->dense_fill(m->source, part.begin, part.end, m->value);
}

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const size_t size = sprax_type_size(a->type);
    SPX_TRY(spx_padding_check(a, "dense", (double)a->rows * (double)a->cols, size));
    dense *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (dense){a->cols, spx_alloc(a->rows * a->cols, size),
                 spx_kernels(&spx_classic_group, a->type), a};
    if (!m->value) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(schedule->parts, a->rows, fill, m);
    spx_share_rows_evenly(a->rows, schedule);
    schedule->bytes = a->rows * a->cols * (int64_t)size;
    return SPRAX_OK;
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const dense *m = self;
    m->kernels->dense_rows(m->value, m->cols, begin, end, x, y);
}

const void *spx_dense_values(const void *self)
{
    return ((const dense *)self)->value;
}

static void destroy(void *self)
{
    spx_free(((dense *)self)->value);
    spx_free(self);
}

const sprax_format spx_format_dense = {
    .name = "dense", .create = create, .rows = rows, .destroy = destroy};
