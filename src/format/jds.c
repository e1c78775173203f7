/* Jagged diagonals (Saad 1989): rows sorted by falling length, then stored as in ELL without the
 * padding. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/formats.h"
#include "format/layouts.h"
#include "format/padding.h"
#include "kernel/classic_kernels.h"

typedef struct {
    spx_jds arrays;
    const spx_classic_kernels *kernels;
    int parts;
    int64_t boundary[SPX_MAX_THREADS + 1]; /* places, balanced by entries */
} jds;

typedef struct {
    const jds *m;
    const void *from; /* the CSR matrix, or x */
    void *y;
} pass;

/* A counting sort, whose counts also give the diagonals' lengths. */
static sprax_status sort_rows(const sprax_csr *a, const spx_jds *m)
{
    int64_t *longer = spx_alloc_zeroed(m->width + 1, sizeof *longer); /* rows longer than k */
    if (!longer) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < a->rows; i++)
        if (a->start[i + 1] > a->start[i]) longer[a->start[i + 1] - a->start[i] - 1]++;
    for (int64_t k = m->width; k > 0; k--) longer[k - 1] += longer[k];
    m->start[0] = 0;
    for (int64_t k = 0; k < m->width; k++) m->start[k + 1] = m->start[k] + longer[k];
    for (int64_t i = 0; i < a->rows; i++)
        m->row[longer[a->start[i + 1] - a->start[i]]++] = (int32_t)i;
    spx_free(longer);
    return SPRAX_OK;
}

static void share_places(const sprax_csr *a, jds *m)
{
    const int64_t total = spx_csr_entries(a) + a->rows;
    int64_t place = 0, done = 0;
    for (int p = 1; p < m->parts; p++) {
        for (; done < total / m->parts * p; place++)
            done += 1 + a->start[m->arrays.row[place] + 1] - a->start[m->arrays.row[place]];
        m->boundary[p] = place;
    }
    m->boundary[m->parts] = a->rows;
}

static void fill_share(void *data, spx_part part)
{
    const pass *job = data;
    const jds *m = job->m;
    m->kernels->jds_fill(job->from, m->boundary[part.begin], m->boundary[part.end], &m->arrays);
}

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    const int64_t width = spx_longest_row(a), entries = spx_csr_entries(a);
    const size_t size = sprax_type_size(a->type);
    jds *m = *self = spx_alloc_zeroed(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    spx_jds *arrays = &m->arrays;
    *arrays =
        (spx_jds){width, spx_alloc(width + 1, sizeof(int64_t)), spx_alloc(a->rows, sizeof(int32_t)),
                  spx_alloc(entries, sizeof(int32_t)), spx_alloc(entries, size)};
    if (!arrays->start || !arrays->row || !arrays->col || !arrays->value) return SPRAX_ERROR_MEMORY;
    m->kernels = spx_kernels(&spx_classic_group, a->type);
    m->parts = schedule->parts;
    SPX_TRY(sort_rows(a, arrays));
    share_places(a, m);
    spx_parallel_for(m->parts, m->parts, fill_share, &(pass){m, a, NULL});
    schedule->bytes = entries * (int64_t)(size + sizeof(int32_t)) +
                      a->rows * (int64_t)sizeof(int32_t) + (width + 1) * (int64_t)sizeof(int64_t);
    return SPRAX_OK;
}

static void multiply_share(void *data, spx_part part)
{
    const pass *job = data;
    const jds *m = job->m;
    m->kernels->jds_places(&m->arrays, m->boundary[part.begin], m->boundary[part.end], job->from,
                           job->y);
}

static void multiply(void *self, const void *x, void *y)
{
    const jds *m = self;
    spx_parallel_for((int)spx_min(m->parts, spx_threads()), m->parts, multiply_share,
                     &(pass){m, x, y});
}

const spx_jds *spx_jds_arrays(const void *self)
{
    return &((const jds *)self)->arrays;
}

static void destroy(void *self)
{
    jds *m = self;
    spx_free(m->arrays.start);
    spx_free(m->arrays.row);
    spx_free(m->arrays.col);
    spx_free(m->arrays.value);
    spx_free(m);
}

const sprax_format spx_format_jds = {
    .name = "jds", .create = create, .multiply = multiply, .destroy = destroy};
