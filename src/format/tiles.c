/* Cache tiles, for matrices whose columns have no locality. After compressed sparse blocks (Buluc
 * and others 2009), but in panels: as many rows as keep their sums in the second-level cache. A
 * panel's entries are sorted by column, so x is swept once a panel instead of read at random, and
 * there is no loop over a row whose length must be predicted.
 *
 * Where degrees are skewed, as in power-law graphs, x and the sums are packed by falling degree:
 * empty rows and columns vanish, and the hubs share a few cache lines. One value a column, as in a
 * link matrix, is applied while packing x, and one value a row while unpacking the sums. The
 * diagonal is kept apart. */
#include "format/tiles.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/formats.h"

typedef struct {
    const spx_tiles *m;
    const void *x;
    void *y;
} product;

static sprax_status create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    SPX_TRY(spx_format_refuse_long(a, "tiles"));
    spx_tiles *m = *self = spx_alloc_zeroed(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    m->kernels = spx_kernels(&spx_tile_group, a->type);
    return spx_tiles_build(a, schedule, m);
}

static void pack_share(void *data, spx_part part)
{
    const product *job = data;
    const spx_tiles *m = job->m;
    m->kernels->pack(&m->columns, m->place, part.begin, part.end, job->x, m->packed);
}

static void sum_panel(const product *job, const spx_panel *p, void *values_by_slot, void *sums)
{
    const spx_tiles *m = job->m;
    spx_tile_entries entries = m->entries;
    entries.by_slot = values_by_slot;
    memset(sums, 0, (size_t)p->slots * sprax_type_size(m->type));
    m->kernels->add_panel(&entries, p->start, m->tiles, m->packed ? m->packed : job->x, sums);
}

static void multiply_share(void *data, spx_part part)
{
    const product *job = data;
    const spx_tiles *m = job->m;
    for (int64_t k = m->first_panel[part.begin]; k < m->first_panel[part.end]; k++) {
        const spx_panel *p = &m->panels[k];
        void *y = spx_element(m->type, job->y, p->begin);
        void *sums = spx_element(m->type, m->sums, part.index * m->sums_stride);
        sum_panel(job, p, NULL, sums);
        /* A sum of x alone can overflow where the sum of the products does not. */
        if (p->scale && !m->kernels->scale(p->slots, p->scale, sums))
            sum_panel(job, p, p->scale, sums);
        if (m->slot)
            m->kernels->unpack(p->end - p->begin, m->slot + p->begin, sums, y);
        else
            memcpy(y, sums, (size_t)p->slots * sprax_type_size(m->type));
        m->kernels->add_diagonal(&p->diagonal, job->x, job->y);
    }
}

static void multiply(void *self, const void *x, void *y)
{
    const spx_tiles *m = self;
    product job = {m, x, y};
    if (m->packed) spx_parallel_for(spx_parts_for(m->width), m->width, pack_share, &job);
    spx_parallel_for((int)spx_min(m->parts, spx_threads()), m->parts, multiply_share, &job);
}

static void destroy(void *self)
{
    spx_tiles *m = self;
    for (int64_t k = 0; m->first_panel && k < m->first_panel[m->parts]; k++) {
        spx_free(m->panels[k].start);
        spx_free(m->panels[k].scale);
        spx_free(m->panels[k].diagonal.index);
        spx_free(m->panels[k].diagonal.value);
    }
    void *const arrays[] = {m->entries.word,  m->entries.code,  m->entries.table, m->entries.value,
                            m->columns.index, m->columns.value, m->place,         m->packed,
                            m->slot,          m->sums,          m->first_panel,   m->panels};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++) spx_free(arrays[k]);
    spx_free(m);
}

const sprax_format spx_format_tiles = {
    .name = "tiles", .create = create, .multiply = multiply, .destroy = destroy};
