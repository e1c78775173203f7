/* From a level's matrix to its prolongator: strong links, aggregates, the modes' local bases, and a
 * step of smoothing. */
#include "base/memory.h"
#include "base/status.h"
#include "solve/amg/modes.h"

typedef struct {
    const spx_coarsening_kernels *kernels;
    const spx_coarsening *how;
    const sprax_csr *graph;
    uint8_t *strength;
} weighing;

static void weigh_part(void *data, spx_part part)
{
    const weighing *job = data;
    const spx_coarsening *how = job->how;
    job->kernels->weigh_links(job->graph, part.begin, part.end,
                              job->graph == &how->wide->a ? how->d : NULL, how->scale,
                              how->threshold, job->strength);
}

/* `graph` is the level's matrix or that of its nodes. NULL for want of memory. */
static uint8_t *weigh_links(const spx_coarsening *how, const sprax_csr *graph)
{
    const int64_t entries = spx_csr_entries(graph);
    weighing job = {spx_kernels(&spx_coarsening_group, graph->type), how, graph,
                    spx_alloc(entries, 1)};
    if (job.strength)
        spx_parallel_rows(spx_parts_for(entries), graph->rows, graph->start, weigh_part, &job);
    return job.strength;
}

static sprax_status aggregate_nodes(const spx_coarsening *how, spx_aggregates *aggregates)
{
    const sprax_csr *a = &how->wide->a;
    const spx_coarsening_kernels *kernels = spx_kernels(&spx_coarsening_group, a->type);
    const int64_t size = aggregates->size, nodes = a->rows / size, entries = spx_csr_entries(a);
    const spx_node_view view = {a, aggregates->size, how->scale};
    const spx_row_job job = {.type = SPRAX_FLOAT,
                             .rows = nodes,
                             .cols = a->cols / size,
                             .group = 1,
                             .work = entries,
                             .likely = 2 * entries / (size * size),
                             .build = kernels->node_rows,
                             .data = &view};
    sprax_csr graph;
    SPX_TRY(spx_build_rows(&job, &graph));
    uint8_t *strength = weigh_links(how, &graph);
    const sprax_status status =
        strength ? spx_aggregate(how->wide, &graph, strength, how->reach, aggregates)
                 : SPRAX_ERROR_MEMORY;
    spx_free(strength);
    spx_csr_free(&graph);
    return status;
}

static sprax_status smooth(const spx_prolongation *prolongation, sprax_csr *p)
{
    enum { LIKELY_AGGREGATES_A_ROW = 6 };
    const sprax_csr *a = prolongation->a;
    const spx_coarsening_kernels *kernels = spx_kernels(&spx_coarsening_group, a->type);
    const int modes = prolongation->tentative.count;
    const spx_row_job job = {.type = a->type,
                             .rows = a->rows,
                             .cols = prolongation->aggregates * modes,
                             .group = 1,
                             .weight = a->start,
                             .work = 2 * spx_csr_entries(a),
                             .likely = LIKELY_AGGREGATES_A_ROW * a->rows * modes,
                             .build = kernels->prolongator_rows,
                             .data = prolongation};
    return spx_build_rows(&job, p);
}

static sprax_status from_constants(spx_prolongation job, const spx_coarsening *how,
                                   spx_level *level, sprax_csr *p)
{
    spx_aggregates *aggregates = &level->aggregates;
    uint8_t *strength = weigh_links(how, job.a);
    sprax_status status = strength ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK && !spx_aggregates_exist(aggregates))
        status = spx_aggregate(how->wide, job.a, strength, how->reach, aggregates);
    if (status == SPRAX_OK)
        status = spx_footprint_create(how->wide, 1, how->rank_rows, aggregates, &level->footprint);
    job.strength = strength;
    job.aggregates = aggregates->count;
    job.label = aggregates->label;
    if (status == SPRAX_OK) status = smooth(&job, p);
    spx_free(strength);
    return status;
}

static sprax_status from_modes(spx_prolongation job, const spx_coarsening *how, spx_level *level,
                               sprax_csr *p, spx_modes *coarse_modes)
{
    spx_aggregates *aggregates = &level->aggregates;
    const spx_modes modes = job.tentative;
    if (!spx_aggregates_exist(aggregates)) SPX_TRY(aggregate_nodes(how, aggregates));
    SPX_TRY(spx_footprint_create(how->wide, modes.count, how->rank_rows, aggregates,
                                 &level->footprint));
    int32_t *label = spx_alloc(job.a->cols, sizeof *label);
    if (!label) return SPRAX_ERROR_MEMORY;
    for (int32_t i = 0; i < job.a->cols; i++) label[i] = aggregates->label[i / aggregates->size];
    job.aggregates = aggregates->count;
    job.label = label;
    sprax_status status =
        spx_level_bases(how->wide, level, label, &modes, &job.tentative, coarse_modes);
    if (status == SPRAX_OK) status = smooth(&job, p);
    spx_free(label);
    spx_free(job.tentative.value);
    return status;
}

sprax_status spx_level_prolongator(const spx_coarsening *how, const spx_modes *modes,
                                   spx_level *level, sprax_csr *p, spx_modes *coarse_modes)
{
    const spx_prolongation job = {.a = &how->wide->a,
                                  .inverse_diagonal = how->d,
                                  .tentative = *modes,
                                  .damping = how->damping,
                                  .cutoff = how->cutoff};
    *coarse_modes = (spx_modes){1, NULL};
    return modes->value ? from_modes(job, how, level, p, coarse_modes)
                        : from_constants(job, how, level, p);
}
