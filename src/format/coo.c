/* Coordinates: a row, a column and a value an entry, sorted by row or by column. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/scatter.h"
#include "kernel/classic_kernels.h"
#include "kernel/csr_kernels.h"

#include <string.h>

typedef struct {
    spx_coo arrays;
    int64_t entries;
    size_t value_size;
    const spx_classic_kernels *kernels;
    /* When sorted by column: */
    int parts;
    spx_scatter *scatter;
    const void *x;
} coo;

typedef struct {
    const int64_t *start;
    int32_t *index;
} expansion;

static void expand_offsets(void *data, spx_part part)
{
    const expansion *job = data;
    for (int64_t i = part.begin; i < part.end; i++)
        for (int64_t k = job->start[i]; k < job->start[i + 1]; k++) job->index[k] = (int32_t)i;
}

/* Takes over the columns and values of `a`, and spells out its rows. */
static sprax_status adopt(sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const int64_t entries = spx_csr_entries(a);
    coo *m = *self = spx_alloc_zeroed(1, sizeof *m);
    int32_t *row = m ? spx_alloc(entries, sizeof *row) : NULL;
    if (!row) {
        spx_csr_free(a);
        return SPRAX_ERROR_MEMORY;
    }
    spx_parallel_rows(schedule->parts, a->rows, a->start, expand_offsets,
                      &(expansion){a->start, row});
    spx_free(a->start);
    *m = (coo){.arrays = {row, a->col, a->value},
               .entries = entries,
               .value_size = sprax_type_size(a->type),
               .kernels = spx_kernels(&spx_classic_group, a->type)};
    schedule->bytes = entries * (int64_t)(m->value_size + 2 * sizeof *row);
    return SPRAX_OK;
}

static sprax_status create_by_row(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    sprax_csr copy;
    SPX_TRY(spx_csr_copy(a, a->type, 1, &copy));
    return adopt(&copy, schedule, self);
}

static int64_t first_entry_from_row(const coo *m, int64_t row)
{
    return spx_first_column_from(m->arrays.row, 0, m->entries, row);
}

static void rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    const coo *m = self;
    memset(y, 0, (size_t)(end - begin) * m->value_size);
    m->kernels->coo_add(&m->arrays, first_entry_from_row(m, begin), first_entry_from_row(m, end), x,
                        begin, y);
}

static sprax_status create_by_column(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    sprax_csr transposed;
    SPX_TRY(spx_csr_transpose(a, false, &transposed));
    SPX_TRY(adopt(&transposed, schedule, self));
    coo *m = *self;
    m->arrays = (spx_coo){m->arrays.col, m->arrays.row, m->arrays.value};
    m->parts = spx_scatter_parts(schedule->parts, a->rows, m->entries);
    return spx_scatter_create(a->type, a->rows, m->parts, NULL, &m->scatter);
}

static void add_share(void *data, int part, int64_t low, void *sums)
{
    const coo *m = data;
    m->kernels->coo_add(&m->arrays, spx_even_boundary(m->entries, part, m->parts),
                        spx_even_boundary(m->entries, part + 1, m->parts), m->x, low, sums);
}

static void multiply(void *self, const void *x, void *y)
{
    coo *m = self;
    m->x = x;
    spx_scatter_run(m->scatter, add_share, m, y);
}

static void destroy(void *self)
{
    coo *m = self;
    spx_scatter_destroy(&m->scatter);
    spx_free(m->arrays.row);
    spx_free(m->arrays.col);
    spx_free(m->arrays.value);
    spx_free(m);
}

const sprax_format spx_format_coo = {
    .name = "coo", .create = create_by_row, .rows = rows, .destroy = destroy};
const sprax_format spx_format_coo_columns = {
    .name = "coo+columns", .create = create_by_column, .multiply = multiply, .destroy = destroy};
