#include "format/plain.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/scatter.h"
#include "kernel/bundle_kernels.h"
#include "kernel/csr_kernels.h"
#include "kernel/wide_kernels.h"

typedef struct {
    sprax_csr a;
    const spx_csr_kernels *kernels;
    const spx_bundle_kernels *bundle_kernels;
    const spx_wide_kernels *wide_kernels;
    int64_t width; /* the columns of x and y, in row-major order */
    const void *x;
    void *y;
    /* For transposed products: */
    bool conjugate;
    int parts;
    spx_scatter *scatter;
} plain;

static sprax_status csr_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    plain *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = (plain){.a = *a,
                 .kernels = spx_kernels(&spx_csr_group, a->type),
                 .bundle_kernels = spx_kernels(&spx_bundle_group, a->type),
                 .wide_kernels = spx_kernels(&spx_wide_group, a->type),
                 .width = 1};
    schedule->bytes = spx_csr_bytes(a);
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

static sprax_status prepare_scatter(plain *m, int parts)
{
    const sprax_csr *a = &m->a;
    m->parts = spx_scatter_parts(parts, a->cols, spx_csr_entries(a));
    spx_reach reach[SPX_MAX_THREADS];
    reach[0] = (spx_reach){0, a->cols * m->width};
    for (int p = 1; p < m->parts; p++) {
        const spx_reach columns = columns_reached(a, first_row(m, p), first_row(m, p + 1));
        reach[p] = (spx_reach){columns.low * m->width, columns.high * m->width};
    }
    return spx_scatter_create(a->type, a->cols * m->width, m->parts, reach, &m->scatter);
}

static sprax_status transposed_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    SPX_TRY(csr_create(a, schedule, self));
    return prepare_scatter(*self, schedule->parts);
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
    m->wide_kernels->add_transposed(&m->a, first_row(m, part), first_row(m, part + 1), m->conjugate,
                                    m->width, m->x, low, sums);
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

static void wide_part(void *data, spx_part part)
{
    const plain *m = data;
    m->wide_kernels->rows(&m->a, part.begin, part.end, m->width, m->x, m->y);
}

sprax_status spx_csr_multiply_row_major(const sprax_csr *a, sprax_transpose op, int64_t columns,
                                        const void *x, void *y)
{
    plain m = {.a = *a,
               .wide_kernels = spx_kernels(&spx_wide_group, a->type),
               .width = columns,
               .x = x,
               .y = y,
               .conjugate = op == SPRAX_ADJOINT};
    const int parts = spx_parts_for((spx_csr_entries(a) + a->rows) * (1 + columns / 4));
    if (op == SPRAX_NO_TRANSPOSE) {
        spx_parallel_rows(parts, a->rows, a->start, wide_part, &m);
        return SPRAX_OK;
    }
    SPX_TRY(prepare_scatter(&m, parts));
    transposed_multiply(&m, x, y);
    spx_scatter_destroy(&m.scatter);
    return SPRAX_OK;
}
