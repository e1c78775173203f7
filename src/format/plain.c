#include "format/plain.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "format/formats.h"
#include "format/scatter.h"
#include "kernel/bundle_kernels.h"
#include "kernel/csr_kernels.h"

typedef struct {
    sprax_csr a;
    const spx_csr_kernels *kernels;
    const spx_bundle_kernels *bundle_kernels;
    /* For transposed products: */
    bool conjugate;
    int parts;
    spx_scatter *scatter;
    const void *x;
} plain;

static sprax_status csr_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    plain *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (plain){.a = *a,
                 .kernels = spx_kernels(&spx_csr_group, a->type),
                 .bundle_kernels = spx_kernels(&spx_bundle_group, a->type)};
    schedule->bytes = spx_csr_entries(a) * (int64_t)(sprax_type_size(a->type) + sizeof *a->col) +
                      (a->rows + 1) * (int64_t)sizeof *a->start;
    return SPRAX_OK;
}

static void csr_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const plain *m = self;
    m->kernels->rows(&m->a, begin, end, x, y);
}

static void csr_bundle_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const plain *m = self;
    m->bundle_kernels->csr_rows(&m->a, begin, end, x, y);
}

static void plain_destroy(void *self)
{
    plain *m = self;
    spx_scatter_destroy(&m->scatter);
    spx_free(m);
}

const sprax_format spx_format_csr = {.name = "csr",
                                     .borrows = true,
                                     .create = csr_create,
                                     .rows = csr_rows,
                                     .bundle_rows = csr_bundle_rows,
                                     .destroy = plain_destroy};

/* The columns that rows [begin, end) have entries in. */
static spx_reach columns_reached(const sprax_csr *a, int64_t begin, int64_t end)
{
    spx_reach reach = {a->cols, 0};
    for (int64_t i = begin; i < end; i++) {
        if (a->start[i] == a->start[i + 1]) continue;
        reach.low = spx_min(reach.low, a->col[a->start[i]]);
        reach.high = spx_max(reach.high, a->col[a->start[i + 1] - 1] + 1);
    }
    return reach;
}

static int64_t first_row(const plain *m, int part)
{
    return spx_row_boundary(m->a.rows, m->a.start, part, m->parts);
}

static sprax_status transposed_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const sprax_status status = csr_create(a, schedule, self);
    if (status != SPRAX_OK) return status;
    plain *m = *self;
    m->parts = spx_scatter_parts(schedule->parts, a->cols, spx_csr_entries(a));
    spx_reach reach[SPX_MAX_THREADS] = {{0, a->cols}};
    for (int p = 1; p < m->parts; p++)
        reach[p] = columns_reached(a, first_row(m, p), first_row(m, p + 1));
    return spx_scatter_create(a->type, a->cols, m->parts, reach, &m->scatter);
}

static sprax_status adjoint_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const sprax_status status = transposed_create(a, schedule, self);
    if (status == SPRAX_OK) ((plain *)*self)->conjugate = true;
    return status;
}

static void add_rows(void *data, int part, int64_t low, void *sums)
{
    const plain *m = data;
    m->kernels->add_transposed(&m->a, first_row(m, part), first_row(m, part + 1), m->conjugate,
                               m->x, low, sums);
}

static void transposed_multiply(void *self, const void *x, void *y)
{
    plain *m = self;
    m->x = x;
    spx_scatter_run(m->scatter, add_rows, m, y);
}

const sprax_format spx_format_transposed = {.name = "csc",
                                            .borrows = true,
                                            .create = transposed_create,
                                            .multiply = transposed_multiply,
                                            .destroy = plain_destroy};

const sprax_format spx_format_adjoint = {.name = "csc",
                                         .borrows = true,
                                         .create = adjoint_create,
                                         .multiply = transposed_multiply,
                                         .destroy = plain_destroy};
