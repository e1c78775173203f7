#include "format/census.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/scope.h"

#include <stdatomic.h>

typedef struct {
    const sprax_csr *a;
    size_t size;
    spx_census *census; /* with degrees and a table for each part, until they are merged */
    int counting_parts;
    atomic_bool has_failed; /* the coding on trial */
    atomic_bool is_interrupted;
} inquiry;

static bool must_stop(inquiry *job, spx_part part, int64_t row)
{
    enum { ROWS_BETWEEN_POLLS = 1024 };
    if (part.index == 0 && row % ROWS_BETWEEN_POLLS == 0 && spx_poll_interrupt() != SPRAX_OK)
        job->is_interrupted = true;
    return job->is_interrupted || job->has_failed;
}

/* Parts may write the same column at once. If they write different values, the coding fails its
 * trial whatever is left. */
static void note_column_value(const inquiry *job, int64_t k)
{
    uint32_t word[sizeof(spx_bits) / sizeof(uint32_t)];
    spx_copy_value(job->size, (const char *)job->a->value + (size_t)k * job->size, word);
    const size_t words = job->size / sizeof *word;
    _Atomic uint32_t *to =
        (_Atomic uint32_t *)job->census->column_value + (size_t)job->a->col[k] * words;
    for (size_t w = 0; w < words; w++) atomic_store_explicit(&to[w], word[w], memory_order_relaxed);
}

static void count_columns(void *data, spx_part part)
{
    inquiry *job = data;
    const sprax_csr *a = job->a;
    uint16_t *degree = job->census->degree + part.index * a->cols;
    for (int64_t i = part.begin; i < part.end && !must_stop(job, part, i); i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) {
            const int32_t j = a->col[k];
            __builtin_prefetch(&degree[spx_column_ahead(a, k)]);
            if (j == i || degree[j] == UINT16_MAX) continue;
            if (degree[j]++ == 0) note_column_value(job, k);
        }
}

static void merge_degrees(void *data, spx_part part)
{
    const inquiry *job = data;
    uint16_t *degree = job->census->degree;
    for (int p = 1; p < job->counting_parts; p++)
        for (int64_t j = part.begin; j < part.end; j++)
            degree[j] = (uint16_t)spx_min(degree[j] + degree[p * job->a->cols + j], UINT16_MAX);
}

static bool row_fits_coding(const inquiry *job, int part, int64_t i)
{
    const sprax_csr *a = job->a;
    const spx_census *c = job->census;
    const int64_t first = spx_first_off_diagonal(a, i);
    bool fits = true;
    for (int64_t k = first; k < a->start[i + 1]; k++) {
        if (a->col[k] == i) continue;
        __builtin_prefetch((char *)c->column_value + (size_t)spx_column_ahead(a, k) * job->size);
        const spx_bits value = spx_bits_load(job->size, a->value, k);
        if (c->coding == SPX_VALUE_A_COLUMN)
            fits &= spx_bits_equal(value, spx_bits_load(job->size, c->column_value, a->col[k]));
        else if (c->coding == SPX_VALUE_A_ROW)
            fits &= spx_bits_equal(value, spx_bits_load(job->size, a->value, first));
        else
            fits &= spx_value_code(&c->table[part], value) >= 0;
    }
    return fits;
}

static void try_coding(void *data, spx_part part)
{
    inquiry *job = data;
    for (int64_t i = part.begin; i < part.end && !must_stop(job, part, i); i++)
        if (!row_fits_coding(job, part.index, i)) job->has_failed = true;
}

static bool merge_tables(spx_value_table *table, int parts)
{
    for (int p = 1; p < parts; p++)
        for (int code = 0; code < table[p].count; code++)
            if (spx_value_code(table, table[p].value[code]) < 0) return false;
    return true;
}

sprax_status spx_census_take(const sprax_csr *a, int parts, spx_census *census)
{
    inquiry job = {a,      sprax_type_size(a->type),
                   census, spx_counting_parts(spx_csr_entries(a), a->cols),
                   false,  false};
    *census =
        (spx_census){.degree = spx_alloc_zeroed(job.counting_parts * a->cols, sizeof(uint16_t)),
                     .column_value = spx_alloc(a->cols, job.size),
                     .table = spx_alloc_zeroed(parts, sizeof(spx_value_table))};
    if (!census->degree || !census->column_value || !census->table) return SPRAX_ERROR_MEMORY;
    spx_parallel_rows(job.counting_parts, a->rows, a->start, count_columns, &job);
    spx_parallel_for(parts, a->cols, merge_degrees, &job);

    for (; census->coding < SPX_VALUE_AN_ENTRY; census->coding++) {
        job.has_failed = false;
        spx_parallel_rows(parts, a->rows, a->start, try_coding, &job);
        if (job.is_interrupted) return SPRAX_ERROR_INTERRUPTED;
        if (!job.has_failed && merge_tables(census->table, parts)) break;
    }
    return SPRAX_OK;
}

void spx_census_free(spx_census *census)
{
    spx_free(census->degree);
    spx_free(census->column_value);
    spx_free(census->table);
    *census = (spx_census){0};
}

/* Two classes to an octave, the highest degrees first. The last is for degree zero. */
enum { CLASSES = 33 };

static int class_of(uint16_t degree)
{
    return __builtin_clzll((uint64_t)degree * degree * 2 + 1) - 31;
}

bool spx_degrees_are_skewed(int64_t n, const uint16_t *degree)
{
    enum { HUB_FACTOR = 4 }; /* times the mean */
    int64_t sum = 0, in_hubs = 0, zeros = 0;
    for (int64_t i = 0; i < n; i++) sum += degree[i];
    const int64_t hub = HUB_FACTOR * sum / spx_max(n, 1);
    for (int64_t i = 0; i < n; i++) {
        in_hubs += degree[i] > hub ? degree[i] : 0;
        zeros += degree[i] == 0;
    }
    return 2 * zeros > n || 3 * in_hubs > sum;
}

int32_t spx_place_by_degree(int64_t n, const uint16_t *degree, int32_t *place)
{
    int32_t next[CLASSES + 1] = {0};
    for (int64_t i = 0; i < n; i++) next[class_of(degree[i]) + 1]++;
    for (int c = 1; c < CLASSES; c++) next[c] += next[c - 1];
    for (int64_t i = 0; i < n; i++) {
        int32_t *free_place = &next[class_of(degree[i])];
        place[i] = *free_place;
        *free_place += degree[i] != 0;
    }
    return next[CLASSES - 1];
}
