/* From a level's matrix to its prolongator: strong links, aggregates, the modes' local bases, and a
 * step of smoothing. */
#include "base/memory.h"
#include "base/status.h"
#include "solve/amg/aggregation.h"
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
                              job->graph == how->a ? how->d : NULL, how->scale, how->threshold,
                              job->strength);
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
    const spx_coarsening_kernels *kernels = spx_kernels(&spx_coarsening_group, how->a->type);
    const int64_t size = aggregates->size, nodes = how->a->rows / size,
                  entries = spx_csr_entries(how->a);
    const spx_node_view view = {how->a, aggregates->size, how->scale};
    const spx_row_job job = {.type = SPRAX_FLOAT,
                             .rows = nodes,
                             .cols = nodes,
                             .group = 1,
                             .work = entries,
                             .likely = 2 * entries / (size * size),
                             .build = kernels->node_rows,
                             .data = &view};
    sprax_csr graph;
    SPX_TRY(spx_build_rows(&job, &graph));
    uint8_t *strength = weigh_links(how, &graph);
    const sprax_status status =
        strength ? spx_aggregate(&graph, strength, how->reach, aggregates) : SPRAX_ERROR_MEMORY;
    spx_free(strength);
    spx_csr_free(&graph);
    return status;
}

typedef struct {
    const spx_coarsening_kernels *kernels;
    sprax_type type;
    int size;
    int64_t *start; /* by aggregate, into `member` */
    int32_t *member;
    spx_modes fine, coarse;
} factoring;

static void factor_part(void *data, spx_part part)
{
    const factoring *job = data;
    const int64_t k = job->fine.count;
    for (int64_t g = part.begin; g < part.end; g++)
        job->kernels->factor_modes(job->member + job->start[g], job->start[g + 1] - job->start[g],
                                   job->size, job->fine,
                                   spx_element(job->type, job->coarse.value, g * k * k));
}

/* Turns `fine` into the tentative prolongator's values. */
static sprax_status factor_modes(const sprax_csr *a, const spx_aggregates *aggregates,
                                 spx_modes fine, spx_modes *coarse)
{
    const int64_t nodes = a->rows / aggregates->size, count = aggregates->count;
    SPX_TRY(spx_modes_allocate(a->type, count * fine.count, fine.count, coarse));
    int64_t *next = spx_alloc_zeroed(count, sizeof *next);
    factoring job = {spx_kernels(&spx_coarsening_group, a->type),
                     a->type,
                     aggregates->size,
                     spx_alloc(count + 1, sizeof *job.start),
                     spx_alloc(nodes, sizeof *job.member),
                     fine,
                     *coarse};
    const bool allocated = next && job.start && job.member;
    if (allocated) {
        const int32_t *label = aggregates->label;
        for (int32_t i = 0; i < nodes; i++)
            if (label[i] >= 0) next[label[i]]++;
        spx_counts_to_places(1, count, next, job.start);
        for (int32_t i = 0; i < nodes; i++)
            if (label[i] >= 0) job.member[next[label[i]]++] = i;
        spx_parallel_rows(spx_parts_for(a->rows * fine.count * fine.count), count, job.start,
                          factor_part, &job);
    }
    spx_free(next);
    spx_free(job.start);
    spx_free(job.member);
    return allocated ? SPRAX_OK : SPRAX_ERROR_MEMORY;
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
                                   spx_aggregates *aggregates, sprax_csr *p)
{
    uint8_t *strength = weigh_links(how, how->a);
    sprax_status status = strength ? SPRAX_OK : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK && !aggregates->label)
        status = spx_aggregate(how->a, strength, how->reach, aggregates);
    job.strength = strength;
    job.aggregates = aggregates->count;
    job.label = aggregates->label;
    if (status == SPRAX_OK) status = smooth(&job, p);
    spx_free(strength);
    return status;
}

static sprax_status from_modes(spx_prolongation job, const spx_aggregates *aggregates, sprax_csr *p,
                               spx_modes *coarse_modes)
{
    const sprax_csr *a = job.a;
    const spx_modes modes = job.tentative;
    SPX_TRY(spx_modes_allocate(a->type, a->rows, modes.count, &job.tentative));
    spx_parallel_copy(job.tentative.value, modes.value,
                      (size_t)(a->rows * modes.count) * sprax_type_size(a->type));
    int32_t *label = spx_alloc(a->rows, sizeof *label);
    for (int32_t i = 0; label && i < a->rows; i++)
        label[i] = aggregates->label[i / aggregates->size];
    job.aggregates = aggregates->count;
    job.label = label;
    sprax_status status =
        label ? factor_modes(a, aggregates, job.tentative, coarse_modes) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = smooth(&job, p);
    spx_free(label);
    spx_free(job.tentative.value);
    return status;
}

sprax_status spx_level_prolongator(const spx_coarsening *how, spx_aggregates *aggregates,
                                   const spx_modes *modes, sprax_csr *p, spx_modes *coarse_modes)
{
    const spx_prolongation job = {.a = how->a,
                                  .inverse_diagonal = how->d,
                                  .tentative = *modes,
                                  .damping = how->damping,
                                  .cutoff = how->cutoff};
    *coarse_modes = (spx_modes){1, NULL};
    if (!modes->value) return from_constants(job, how, aggregates, p);
    if (!aggregates->label) SPX_TRY(aggregate_nodes(how, aggregates));
    return from_modes(job, aggregates, p, coarse_modes);
}
