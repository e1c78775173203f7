/* Transposing CSR by a counting sort on the column. Where columns are scattered, nearly every store
 * of that sort would miss the cache: so it goes by bands of columns first, which are few enough to
 * be written as streams, and then within each band, which fits the cache. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "format/csr.h"
#include "kernel/entries_kernels.h"

#include <string.h>

enum { LEAST_BANDED_COLUMNS = 1 << 18, BAND_ENTRIES = 1 << 17, MOST_SHIFT = 16 };

typedef struct {
    const spx_entries_kernels *kernels;
    const sprax_csr *a, *b;
    bool conjugate;
    int shift; /* a bucket is a column, or a band of 2^shift */
    int64_t buckets;
    int64_t *next; /* for each part and bucket: first its entries, then where they go */
    int64_t *band_start;
    uint16_t *low; /* of each entry, its column within its band */
    bool _Atomic failed;
} transposing;

/* Whether short runs of entries, sampled, each reach many pages of the transpose. */
static bool is_scattered(const sprax_csr *a)
{
    enum { SAMPLES = 32, RUN = 256, PAGE_SHIFT = 9, TABLE = 4096 };
    const int64_t entries = spx_csr_entries(a);
    if (a->cols < LEAST_BANDED_COLUMNS || entries < a->cols) return false;
    int64_t pages = 0;
    for (int s = 0; s < SAMPLES; s++) {
        bool seen[TABLE] = {false};
        const int32_t *col = a->col + (entries - RUN) / SAMPLES * s;
        for (int k = 0; k < RUN; k++) {
            pages += !seen[(col[k] >> PAGE_SHIFT) % TABLE];
            seen[(col[k] >> PAGE_SHIFT) % TABLE] = true;
        }
    }
    return 3 * pages > (int64_t)SAMPLES * RUN;
}

static void count_buckets(void *data, spx_part part)
{
    const transposing *job = data;
    const sprax_csr *a = job->a;
    const int shift = job->shift;
    int64_t *count = job->next + part.index * job->buckets;
    for (int64_t k = a->start[part.begin], end = a->start[part.end]; k < end; k++)
        count[a->col[k] >> shift]++;
}

static void deal_rows(void *data, spx_part part)
{
    const transposing *job = data;
    job->kernels->deal(job->a, part.begin, part.end, job->conjugate, job->shift,
                       job->next + part.index * job->buckets, job->low, job->b);
}

static void sort_band(const transposing *job, int64_t band, int64_t *next, int32_t *col,
                      void *value)
{
    const sprax_csr *b = job->b;
    const int64_t first = job->band_start[band], count = job->band_start[band + 1] - first;
    const int64_t row = band << job->shift, rows = spx_min(b->rows - row, INT64_C(1) << job->shift);
    const uint16_t *low = job->low + first;
    memset(next, 0, (size_t)rows * sizeof *next);
    for (int64_t k = 0; k < count; k++) next[low[k]]++;
    for (int64_t i = 0, place = first; i < rows; i++) {
        const int64_t length = next[i];
        b->start[row + i] = next[i] = place;
        place += length;
    }
    memcpy(col, b->col + first, (size_t)count * sizeof *col);
    memcpy(value, spx_element(b->type, b->value, first), (size_t)count * sprax_type_size(b->type));
    job->kernels->deal_band(count, low, col, value, next, b);
}

static void sort_bands(void *data, spx_part part)
{
    transposing *job = data;
    int64_t longest = 0;
    for (int64_t band = part.begin; band < part.end; band++)
        longest = spx_max(longest, job->band_start[band + 1] - job->band_start[band]);
    int64_t *next = spx_alloc(INT64_C(1) << job->shift, sizeof *next);
    int32_t *col = spx_alloc(longest, sizeof *col);
    void *value = spx_alloc(longest, sprax_type_size(job->b->type));
    if (next && col && value)
        for (int64_t band = part.begin; band < part.end; band++)
            sort_band(job, band, next, col, value);
    else
        job->failed = true;
    spx_free(next);
    spx_free(col);
    spx_free(value);
}

static sprax_status transpose(transposing *job)
{
    const sprax_csr *a = job->a;
    const int64_t entries = spx_csr_entries(a);
    if (is_scattered(a)) {
        job->shift = MOST_SHIFT;
        while (job->shift > 1 && entries / ((a->cols >> job->shift) + 1) > BAND_ENTRIES)
            job->shift--;
        job->buckets = ((a->cols - 1) >> job->shift) + 1;
        job->band_start = spx_alloc(job->buckets + 1, sizeof *job->band_start);
        job->low = spx_alloc(entries, sizeof *job->low);
        if (!job->band_start || !job->low) return SPRAX_ERROR_MEMORY;
    }
    const int parts = spx_counting_parts(entries, job->buckets);
    job->next = spx_alloc_zeroed(parts * job->buckets, sizeof *job->next);
    if (!job->next) return SPRAX_ERROR_MEMORY;
    spx_parallel_rows(parts, a->rows, a->start, count_buckets, job);
    spx_counts_to_places(parts, job->buckets, job->next,
                         job->low ? job->band_start : job->b->start);
    spx_parallel_rows(parts, a->rows, a->start, deal_rows, job);
    if (job->low) spx_parallel_rows(parts, job->buckets, job->band_start, sort_bands, job);
    return job->failed ? spx_fail_memory() : SPRAX_OK;
}

sprax_status spx_csr_transpose(const sprax_csr *a, bool conjugate, sprax_csr *b)
{
    sprax_status status = spx_csr_allocate(a->type, a->cols, a->rows, spx_csr_entries(a), b);
    transposing job = {spx_kernels(&spx_entries_group, a->type), a, b, conjugate,
                       .buckets = a->cols};
    if (status == SPRAX_OK) status = transpose(&job);
    spx_free(job.next);
    spx_free(job.band_start);
    spx_free(job.low);
    if (status != SPRAX_OK) spx_csr_free(b);
    return status;
}
