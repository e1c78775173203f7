#include "format/csr.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "kernel/csr_kernels.h"
#include "kernel/entries_kernels.h"
#include "kernel/vector_kernels.h"

#include <string.h>

sprax_status spx_csr_allocate(sprax_type type, int64_t rows, int64_t cols, int64_t entries,
                              sprax_csr *a)
{
    *a = (sprax_csr){type,
                     rows,
                     cols,
                     spx_alloc(rows + 1, sizeof *a->start),
                     spx_alloc(entries, sizeof *a->col),
                     spx_alloc(entries, sprax_type_size(type))};
    if (!a->start || !a->col || !a->value) {
        spx_csr_free(a);
        return SPRAX_ERROR_MEMORY;
    }
    a->start[0] = 0;
    a->start[rows] = entries;
    return SPRAX_OK;
}

void spx_csr_free(sprax_csr *a)
{
    spx_free(a->start);
    spx_free(a->col);
    spx_free(a->value);
    *a = (sprax_csr){0};
}

typedef struct {
    const spx_vector_kernels *kernels;
    const sprax_csr *a, *b;
    sprax_scalar scale;
} copying;

static void copy_values(void *data, spx_part part)
{
    const copying *job = data;
    job->kernels->assign(part.end - part.begin, job->scale, job->a->type,
                         spx_element(job->a->type, job->a->value, part.begin),
                         spx_element(job->b->type, job->b->value, part.begin));
}

void spx_csr_copy_values(const sprax_csr *a, sprax_scalar scale, const sprax_csr *b)
{
    copying job = {spx_kernels(&spx_vector_group, b->type), a, b, scale};
    spx_parallel_for(spx_parts_for(spx_csr_entries(a)), spx_csr_entries(a), copy_values, &job);
}

sprax_status spx_csr_copy(const sprax_csr *a, sprax_type type, sprax_scalar scale, sprax_csr *b)
{
    const int64_t entries = spx_csr_entries(a);
    SPX_TRY(spx_csr_allocate(type, a->rows, a->cols, entries, b));
    spx_parallel_copy(b->start, a->start, (size_t)(a->rows + 1) * sizeof *a->start);
    spx_parallel_copy(b->col, a->col, (size_t)entries * sizeof *a->col);
    spx_csr_copy_values(a, scale, b);
    return SPRAX_OK;
}

int spx_counting_parts(int64_t entries, int64_t buckets)
{
    return (int)spx_min(spx_parts_for(entries), 1 + entries / (buckets + 1));
}

void spx_counts_to_places(int parts, int64_t buckets, int64_t *count, int64_t *start)
{
    int64_t place = 0;
    for (int64_t j = 0; j < buckets; j++) {
        start[j] = place;
        for (int part = 0; part < parts; part++) {
            const int64_t own = count[part * buckets + j];
            count[part * buckets + j] = place;
            place += own;
        }
    }
    start[buckets] = place;
}

typedef struct {
    const spx_entries_kernels *kernels;
    const sprax_csr *a, *b;
    const int32_t *source, *new_col;
    int64_t _Atomic merged;
    bool _Atomic failed;
} sorting;

static void sort_part(void *data, spx_part part)
{
    sorting *job = data;
    int64_t longest = 0;
    for (int64_t i = part.begin; i < part.end; i++)
        longest = spx_max(longest, job->b->start[i + 1] - job->b->start[i]);
    uint64_t *keys = spx_alloc(longest, sizeof *keys);
    void *values = spx_alloc(longest, sprax_type_size(job->a->type));
    if (keys && values)
        job->merged += job->kernels->sort_rows(job->a, job->source, job->new_col, part.begin,
                                               part.end, keys, values, job->b);
    else
        job->failed = true;
    spx_free(keys);
    spx_free(values);
}

static sprax_status sort_rows(sorting *job)
{
    const sprax_csr *b = job->b;
    job->kernels = spx_kernels(&spx_entries_group, b->type);
    spx_parallel_rows(spx_parts_for(spx_csr_entries(b)), b->rows, b->start, sort_part, job);
    return job->failed ? spx_fail_memory() : SPRAX_OK;
}

sprax_status spx_csr_permute(const sprax_csr *a, const int32_t *row_order, const int32_t *col_order,
                             sprax_csr *b)
{
    SPX_TRY(spx_csr_allocate(a->type, a->rows, a->cols, spx_csr_entries(a), b));
    for (int64_t i = 0; i < a->rows; i++) {
        const int64_t old = row_order ? row_order[i] : i;
        b->start[i + 1] = b->start[i] + a->start[old + 1] - a->start[old];
    }
    int32_t *new_col = col_order ? spx_alloc(a->cols, sizeof *new_col) : NULL;
    for (int32_t j = 0; new_col && j < a->cols; j++) new_col[col_order[j]] = j;

    sorting job = {.a = a, .b = b, .source = row_order, .new_col = new_col};
    const sprax_status status = col_order && !new_col ? SPRAX_ERROR_MEMORY : sort_rows(&job);
    spx_free(new_col);
    if (status != SPRAX_OK) spx_csr_free(b);
    return status;
}

/* Closes the gaps that merging left at the ends of rows. */
static void close_gaps(sprax_csr *a)
{
    const size_t size = sprax_type_size(a->type);
    int64_t kept = 0;
    for (int64_t i = 0; i < a->rows; i++) {
        const int64_t first = a->start[i];
        int64_t length = a->start[i + 1] - first;
        while (length > 0 && a->col[first + length - 1] < 0) length--;
        memmove(a->col + kept, a->col + first, (size_t)length * sizeof *a->col);
        memmove(spx_element(a->type, a->value, kept), spx_element(a->type, a->value, first),
                (size_t)length * size);
        a->start[i] = kept;
        kept += length;
    }
    a->start[a->rows] = kept;
    a->col = spx_resize(a->col, kept, sizeof *a->col);
    a->value = spx_resize(a->value, kept, size);
}

sprax_status spx_csr_canonicalise(sprax_csr *a)
{
    sorting job = {.a = a, .b = a};
    SPX_TRY(sort_rows(&job));
    if (job.merged > 0) close_gaps(a);
    return SPRAX_OK;
}

int64_t spx_csr_find(const sprax_csr *a, int64_t row, int32_t col)
{
    const int64_t end = a->start[row + 1];
    const int64_t k = spx_first_column_from(a->col, a->start[row], end, col);
    return k < end && a->col[k] == col ? k : -1;
}
