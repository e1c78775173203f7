/* The dictionary of repeated rows. Threads cannot follow the host's runs, so each row names its
 * kind, in one byte where there are few kinds. */
#include "base/memory.h"
#include "format/device/format.h"
#include "format/estimates.h"
#include "format/padding.h"
#include "format/runs.h"

#include <string.h>

typedef struct {
    spx_runs found;
    int64_t *start; /* of each kind's terms */
    int32_t *offset;
    void *value, *kind;
} dictionary;

static sprax_status keep_terms(const sprax_csr *a, dictionary *m, spx_device_storage *s)
{
    const size_t size = sprax_type_size(a->type);
    const int64_t kinds = m->found.kind_count;
    m->start = spx_alloc(kinds + 1, sizeof *m->start);
    if (!m->start) return SPRAX_ERROR_MEMORY;
    m->start[0] = 0;
    for (int64_t k = 0; k < kinds; k++) {
        const int64_t *start = a->start + m->found.kinds[k].row;
        m->start[k + 1] = m->start[k] + start[1] - start[0];
    }
    m->offset = spx_alloc(m->start[kinds], sizeof *m->offset);
    m->value = spx_alloc(m->start[kinds], size);
    if (!m->offset || !m->value) return SPRAX_ERROR_MEMORY;
    for (int64_t k = 0; k < kinds; k++) {
        const int32_t row = m->found.kinds[k].row;
        for (int64_t to = m->start[k], from = a->start[row]; to < m->start[k + 1]; to++, from++) {
            m->offset[to] = a->col[from] - row;
            memcpy(spx_element(a->type, m->value, to), spx_element(a->type, a->value, from), size);
        }
    }
    spx_arguments *to = &s->product.arguments;
    to->head = spx_device_keep(s, m->start, kinds + 1, sizeof *m->start);
    to->index = spx_device_keep(s, m->offset, m->start[kinds], sizeof *m->offset);
    to->value = spx_device_keep(s, m->value, m->start[kinds], size);
    return SPRAX_OK;
}

static sprax_status keep_kinds(const sprax_csr *a, dictionary *m, spx_device_storage *s)
{
    const size_t bytes = m->found.kind_count <= UINT8_MAX + 1 ? 1 : sizeof(int32_t);
    m->kind = spx_alloc(a->rows, bytes);
    if (!m->kind) return SPRAX_ERROR_MEMORY;
    for (int64_t r = 0, i = 0; r < m->found.run_count; r++)
        for (const spx_stencil_run run = m->found.runs[r]; i < run.end; i++)
            if (bytes == 1)
                ((uint8_t *)m->kind)[i] = (uint8_t)run.stencil;
            else
                ((int32_t *)m->kind)[i] = run.stencil;
    s->product.arguments.is.kind_bytes = (int32_t)bytes;
    s->product.arguments.row = spx_device_keep(s, m->kind, a->rows, bytes);
    return SPRAX_OK;
}

static sprax_status build(const sprax_csr *a, spx_device_storage *storage)
{
    dictionary m = {0};
    _Atomic int64_t budget = spx_dictionary_limit(a);
    sprax_status status =
        spx_runs_find(a, 0, a->rows, &budget, &m.found) ? SPRAX_OK : spx_fail_memory();
    if (status == SPRAX_OK && budget < 0)
        status = sprax_fail(SPRAX_ERROR_UNSUPPORTED, "format 'dictionary' needs rows that repeat");
    if (status == SPRAX_OK) status = keep_terms(a, &m, storage);
    if (status == SPRAX_OK) status = keep_kinds(a, &m, storage);
    storage->product.kernel = SPX_KERNEL_DICTIONARY;
    spx_free(m.found.runs);
    spx_free(m.found.kinds);
    spx_free(m.start);
    spx_free(m.offset);
    spx_free(m.value);
    spx_free(m.kind);
    return status;
}

/* A thread reads a row that repeats no other by itself, which moves a sector for each term. */
static spx_device_size size(const sprax_csr *a)
{
    enum { LONE_READ = 4 };
    const spx_dictionary_size host = spx_dictionary_estimate(a, SPX_DEVICE_SAMPLE);
    const double terms = host.bytes - host.runs * sizeof(spx_stencil_run);
    const double slots = terms / (double)(sprax_type_size(a->type) + sizeof(int32_t));
    if (host.is_refused || slots > (double)spx_csr_entries(a) / 2)
        return (spx_device_size){.obstacle = "too few of its rows repeat"};
    return (spx_device_size){.bytes = LONE_READ * terms + (double)a->rows,
                             .slots = slots,
                             .chain = (double)spx_longest_row(a)};
}

const spx_device_format spx_device_dictionary = {"dictionary", build, size};
