#include "solve/amg/wide_rows.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"

#include <string.h>

void spx_node_halo_free(spx_node_halo *halo)
{
    spx_free(halo->a.col);
    spx_free(halo->node);
    *halo = (spx_node_halo){0};
}

sprax_status spx_node_halo_create(const sprax_matrix *a, int size, spx_node_halo *halo)
{
    const sprax_csr *given = &a->shared->halo;
    const int64_t *ghost = a->shared->ghost, entries = spx_csr_entries(given);
    int32_t *column = spx_alloc(given->cols, sizeof *column);
    *halo = (spx_node_halo){*given, spx_alloc(given->cols, sizeof *halo->node)};
    halo->a.col = spx_alloc(entries, sizeof *halo->a.col);
    const bool allocated = column && halo->node && halo->a.col;
    int64_t nodes = 0;
    for (int64_t g = 0; allocated && g < given->cols; g++) {
        if (nodes == 0 || halo->node[nodes - 1] != ghost[g] / size)
            halo->node[nodes++] = ghost[g] / size;
        column[g] = (int32_t)((nodes - 1) * size + ghost[g] % size);
    }
    for (int64_t k = 0; allocated && k < entries; k++) halo->a.col[k] = column[given->col[k]];
    halo->a.cols = nodes * size;
    spx_free(column);
    if (!allocated) return SPRAX_ERROR_MEMORY;
    if (a->cols.local + halo->a.cols <= SPRAX_MAX_DIMENSION) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "amg: a rank's rows reach too many columns; use more ranks");
}

typedef struct {
    const sprax_csr *local, *halo, *wide;
} joining;

/* Rows that have no ghosts are copied in runs. */
static void join_part(void *data, spx_part part)
{
    const joining *job = data;
    const sprax_csr local = *job->local, halo = *job->halo, wide = *job->wide;
    const size_t size = sprax_type_size(wide.type);
    int64_t copied = local.start[part.begin];
    for (int64_t i = part.begin; i < part.end; i++) {
        const int64_t end = local.start[i + 1], first = halo.start[i], last = halo.start[i + 1];
        wide.start[i + 1] = end + last;
        if (first == last && i + 1 < part.end) continue;
        memcpy(wide.col + copied + first, local.col + copied,
               (size_t)(end - copied) * sizeof *wide.col);
        memcpy(spx_element(wide.type, wide.value, copied + first),
               spx_element(wide.type, local.value, copied), (size_t)(end - copied) * size);
        for (int64_t k = first; k < last; k++)
            wide.col[end + k] = (int32_t)local.cols + halo.col[k];
        memcpy(spx_element(wide.type, wide.value, end + first),
               spx_element(wide.type, halo.value, first), (size_t)(last - first) * size);
        copied = end;
    }
}

static sprax_status join(const sprax_csr *local, const sprax_csr *halo, sprax_csr *wide)
{
    const int64_t entries = spx_csr_entries(local) + spx_csr_entries(halo);
    joining job = {local, halo, wide};
    SPX_TRY(spx_csr_allocate(local->type, local->rows, local->cols + halo->cols, entries, wide));
    spx_parallel_rows(spx_parts_for(entries), local->rows, local->start, join_part, &job);
    return SPRAX_OK;
}

static sprax_status plan_ghosts(const sprax_distribution *rows, int size, const spx_node_halo *halo,
                                spx_wide_rows *wide)
{
    sprax_distribution *nodes = NULL;
    int64_t *place = spx_alloc(halo->a.cols, sizeof *place);
    if (!place) return SPRAX_ERROR_MEMORY;
    for (int64_t g = 0; g < halo->a.cols; g++) place[g] = halo->node[g / size] * size + g % size;
    sprax_status status = spx_exchange_create(rows, halo->a.cols, place, &wide->by_row);
    if (status == SPRAX_OK)
        status = sprax_distribution_sized(rows->comm, rows->local / size, &nodes);
    if (status == SPRAX_OK)
        status = spx_exchange_create(nodes, halo->a.cols / size, halo->node, &wide->by_node);
    sprax_distribution_destroy(&nodes);
    spx_free(place);
    return status;
}

sprax_status spx_wide_rows_create(const sprax_matrix *a, int size, spx_wide_rows *wide)
{
    const sprax_csr *local = spx_matrix_csr(spx_matrix_local(a));
    *wide = (spx_wide_rows){.comm = a->rows.comm, .a = *local};
    if (!a->shared) return SPRAX_OK;
    spx_node_halo halo;
    sprax_status status = spx_node_halo_create(a, size, &halo);
    if (status == SPRAX_OK && halo.a.cols > 0) status = join(local, &halo.a, &wide->a);
    if (status == SPRAX_OK) status = plan_ghosts(a->rows.map, size, &halo, wide);
    spx_node_halo_free(&halo);
    return status;
}

void spx_wide_rows_free(spx_wide_rows *wide)
{
    if (wide->a.cols > wide->a.rows) spx_csr_free(&wide->a);
    spx_exchange_destroy(&wide->by_row);
    spx_exchange_destroy(&wide->by_node);
    *wide = (spx_wide_rows){0};
}

sprax_status spx_append_ghosts(const spx_exchange *plan, size_t item_size, void *items)
{
    if (!plan) return SPRAX_OK;
    return spx_exchange_fetch(plan, item_size, items,
                              (char *)items + (size_t)plan->owners->local * item_size);
}
