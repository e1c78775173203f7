/* From CSR to tiles: chooses what to pack, cuts the rows into panels, and builds those. */
#include "base/cache.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/tiles.h"

#include <stdatomic.h>

/* A panel ends on reaching this many entries. With one more row they still count in 32 bits. */
static const int64_t most_panel_entries = INT64_C(1) << 30;

typedef struct {
    spx_tile_source source;
    uint16_t *row_degree;
    int32_t *column_place;
    spx_tiles *m;
    _Atomic sprax_status status;
} conversion;

static sprax_status pack_columns(conversion *job)
{
    const sprax_csr *a = job->source.a;
    const spx_census *census = &job->source.census;
    const bool scales = census->coding == SPX_VALUE_A_COLUMN;
    const size_t size = sprax_type_size(a->type);
    spx_tiles *m = job->m;
    m->width = a->cols;
    if (!scales && !spx_degrees_are_skewed(a->cols, census->degree)) return SPRAX_OK;

    job->source.column_place = job->column_place = spx_alloc(a->cols, sizeof(int32_t));
    if (!job->column_place) return SPRAX_ERROR_MEMORY;
    m->width = spx_place_by_degree(a->cols, census->degree, job->column_place);
    m->columns.index = spx_alloc(m->width, sizeof(int32_t));
    m->columns.value = scales ? spx_alloc(m->width, size) : NULL;
    m->place = spx_alloc(m->width, sizeof(int32_t));
    m->packed = spx_alloc(m->width, size);
    if (!m->columns.index || (scales && !m->columns.value) || !m->place || !m->packed)
        return SPRAX_ERROR_MEMORY;
    for (int32_t j = 0; j < a->cols; j++) {
        if (census->degree[j] == 0) continue;
        const int64_t k = m->columns.count++;
        m->columns.index[k] = j;
        m->place[k] = job->column_place[j];
        if (scales)
            spx_bits_store(size, spx_bits_load(size, census->column_value, j), m->columns.value, k);
    }
    return SPRAX_OK;
}

static sprax_status pack_rows(conversion *job)
{
    const sprax_csr *a = job->source.a;
    job->source.row_degree = job->row_degree = spx_alloc(a->rows, sizeof(uint16_t));
    if (!job->row_degree) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < a->rows; i++)
        job->row_degree[i] = (uint16_t)spx_min(a->start[i + 1] - a->start[i], UINT16_MAX);
    if (job->source.census.coding != SPX_VALUE_A_ROW &&
        !spx_degrees_are_skewed(a->rows, job->row_degree))
        return SPRAX_OK;
    job->m->slot = spx_alloc(a->rows, sizeof(uint16_t));
    return job->m->slot ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Cuts rows [begin, end) into panels of about equal slots, at most `height` each. Returns how many
 * there are, and writes them unless `panels` is NULL. */
static int64_t cut_panels(const conversion *job, int64_t begin, int64_t end, int64_t height,
                          spx_panel *panels)
{
    const int64_t *start = job->source.a->start;
    const bool all_count = !job->m->slot;
    int64_t slots = 0, count = 0;
    for (int64_t i = begin; i < end; i++) slots += all_count || job->row_degree[i];
    height = slots / (slots / height + 1) + 1;
    for (int64_t i = begin; i < end; count++) {
        const int64_t first = i;
        for (slots = 0; i < end && slots < height && start[i] - start[first] < most_panel_entries;
             i++)
            slots += all_count || job->row_degree[i];
        if (panels) panels[count] = (spx_panel){.begin = first, .end = i};
    }
    return count;
}

static sprax_status plan_panels(const conversion *job, const int64_t *boundary)
{
    spx_tiles *m = job->m;
    const int64_t size = (int64_t)sprax_type_size(m->type);
    /* The sums take half of the second-level cache; entries and x stream through the rest. */
    const int64_t height =
        spx_min(spx_cache_size(2) / 2 / size + 1, m->slot ? UINT16_MAX : 1 << SPX_TILE_ROW_BITS);
    int64_t count = 0;
    for (int p = 0; p < m->parts; p++)
        count += cut_panels(job, boundary[p], boundary[p + 1], height, NULL);
    m->panels = spx_alloc(count, sizeof *m->panels);
    m->first_panel = m->panels ? spx_alloc_zeroed(m->parts + 1, sizeof *m->first_panel) : NULL;
    if (!m->first_panel) return SPRAX_ERROR_MEMORY;
    for (int p = 0; p < m->parts; p++)
        m->first_panel[p + 1] =
            m->first_panel[p] +
            cut_panels(job, boundary[p], boundary[p + 1], height, m->panels + m->first_panel[p]);
    m->sums_stride = (spx_min(height, job->source.a->rows) / 16 + 1) * 16;
    m->sums = spx_alloc(m->parts * m->sums_stride, (size_t)size);
    return m->sums ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

static sprax_status allocate_entries(const spx_tile_source *source, spx_tile_entries *e)
{
    const int64_t entries = spx_csr_entries(source->a);
    const size_t size = sprax_type_size(source->a->type);
    e->word = spx_alloc(entries, sizeof *e->word);
    if (!e->word) return SPRAX_ERROR_MEMORY;
    if (source->census.coding == SPX_VALUE_AN_ENTRY) {
        e->value = spx_alloc(entries, size);
        if (!e->value) return SPRAX_ERROR_MEMORY;
    } else if (source->census.coding == SPX_VALUES_FROM_TABLE) {
        const spx_value_table *table = source->census.table;
        e->code = spx_alloc(entries, sizeof *e->code);
        e->table = spx_alloc(table->count, size);
        if (!e->code || !e->table) return SPRAX_ERROR_MEMORY;
        for (int code = 0; code < table->count; code++)
            spx_bits_store(size, table->value[code], e->table, code);
    }
    return SPRAX_OK;
}

static void build_share(void *data, spx_part part)
{
    conversion *job = data;
    const spx_tiles *m = job->m;
    for (int64_t p = m->first_panel[part.begin];
         p < m->first_panel[part.end] && job->status == SPRAX_OK; p++) {
        if (!spx_panel_build(&job->source, m, &m->panels[p])) job->status = SPRAX_ERROR_MEMORY;
        if (part.index == 0 && spx_poll_interrupt() != SPRAX_OK)
            job->status = SPRAX_ERROR_INTERRUPTED;
    }
}

static int64_t bytes_read(const spx_tiles *m, int64_t rows)
{
    const int64_t size = (int64_t)sprax_type_size(m->type), index = sizeof(int32_t);
    const int64_t entry = index + (m->entries.value ? size : 0) + (m->entries.code ? 1 : 0);
    int64_t bytes = m->columns.count * (2 * index + (m->columns.value ? size : 0)) +
                    (m->slot ? rows * (int64_t)sizeof *m->slot : 0);
    for (const spx_panel *p = m->panels; p < m->panels + m->first_panel[m->parts]; p++)
        bytes += (p->start[m->tiles] - p->start[0]) * entry +
                 (m->tiles + 1) * (int64_t)sizeof *p->start + p->diagonal.count * (index + size) +
                 (p->scale ? p->slots * size : 0);
    return bytes;
}

static sprax_status convert(conversion *job, sprax_schedule *schedule)
{
    spx_tiles *m = job->m;
    SPX_TRY(spx_census_take(job->source.a, m->parts, &job->source.census));
    SPX_TRY(pack_columns(job));
    m->tiles = (m->width + (1 << SPX_TILE_COLUMN_BITS) - 1) >> SPX_TILE_COLUMN_BITS;
    SPX_TRY(pack_rows(job));
    SPX_TRY(plan_panels(job, schedule->boundary));
    SPX_TRY(allocate_entries(&job->source, &m->entries));
    spx_parallel_for(m->parts, m->parts, build_share, job);
    if (job->status == SPRAX_ERROR_MEMORY) return spx_fail_memory();
    if (job->status == SPRAX_OK) schedule->bytes = bytes_read(m, job->source.a->rows);
    return job->status;
}

sprax_status spx_tiles_build(const sprax_csr *a, sprax_schedule *schedule, spx_tiles *m)
{
    m->type = a->type;
    m->parts = schedule->parts;
    conversion job = {.source.a = a, .m = m};
    const sprax_status status = convert(&job, schedule);
    spx_census_free(&job.source.census);
    spx_free(job.row_degree);
    spx_free(job.column_place);
    return status;
}
