/* From a level's matrix to its prolongator and restrictor: strong links, aggregates, the modes'
 * local bases, and a step of smoothing. */
#include "base/memory.h"
#include "base/status.h"
#include "solve/amg/modes.h"

#include <complex.h>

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
    /* Given modes may change sign anywhere. In three dimensions signs save a few iterations, but
     * the smaller aggregates cost more than that. */
    const bool signs = !how->modes_given && size == 2;
    const spx_node_view view = {a, aggregates->size, signs, how->d, how->scale};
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

/* Whether links differ much from their mirror images, in a sample of the rows. */
static sprax_status is_swept_by_flow(const spx_wide_rows *wide, bool *swept)
{
    enum { SAMPLED_ROWS = 200, MOST_LINKS = 64 };
    const double much = 0.45;
    const sprax_csr *a = &wide->a;
    long double sums[2] = {0}; /* of the rows' asymmetries, and of ones */
    for (int64_t i = 0; i < a->rows; i += a->rows / SAMPLED_ROWS | 1) {
        long double gaps = 0, sizes = 0;
        for (int64_t k = a->start[i]; k < spx_min(a->start[i + 1], a->start[i] + MOST_LINKS); k++) {
            if (a->col[k] == i || a->col[k] >= a->rows) continue;
            const int64_t mirror = spx_csr_find(a, a->col[k], (int32_t)i);
            const sprax_scalar u = spx_scalar_load(a->type, a->value, k),
                               v = mirror < 0 ? 0 : spx_scalar_load(a->type, a->value, mirror);
            gaps += cabsl(u - v);
            sizes += cabsl(u) + cabsl(v);
        }
        sums[0] += sizes > 0 ? gaps / sizes : 0;
        sums[1] += sizes > 0;
    }
    SPX_TRY(spx_comm_reduce(wide->comm, SPRAX_SUM, 2, sums));
    *swept = sums[0] > much * sums[1];
    return SPRAX_OK;
}

/* Under a flow, smoothing leans P upstream. Its transpose would lean the wrong way and make the
 * next level unstable, so R is then that of the tentative prolongator. */
static sprax_status make_transfers(spx_prolongation job, const spx_coarsening *how,
                                   spx_transfers *made)
{
    SPX_TRY(smooth(&job, &made->p));
    bool swept = false;
    if (!how->hermitian && !how->symmetric && job.damping > 0)
        SPX_TRY(is_swept_by_flow(how->wide, &swept));
    if (!swept) return spx_csr_transpose(&made->p, how->hermitian, &made->r);
    sprax_csr tentative;
    job.damping = 0;
    SPX_TRY(smooth(&job, &tentative));
    const sprax_status status = spx_csr_transpose(&tentative, false, &made->r);
    spx_csr_free(&tentative);
    return status;
}

static sprax_status from_constants(spx_prolongation job, const spx_coarsening *how,
                                   spx_level *level, spx_transfers *made)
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
    if (status == SPRAX_OK) status = make_transfers(job, how, made);
    spx_free(strength);
    return status;
}

static sprax_status from_modes(spx_prolongation job, const spx_coarsening *how, spx_level *level,
                               spx_transfers *made)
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
    /* Such small aggregates lie across a thin body. Smoothing would only widen the next level. */
    const spx_exchange *shared = level->footprint.exchange;
    const int64_t next_rows = shared ? shared->owners->global : aggregates->count * modes.count;
    if (modes.count > aggregates->size && 5 * next_rows > 3 * level->a->rows.global)
        job.damping = 0;
    sprax_status status =
        spx_level_bases(how->wide, level, label, &modes, &job.tentative, &made->modes);
    if (status == SPRAX_OK) status = make_transfers(job, how, made);
    spx_free(label);
    spx_free(job.tentative.value);
    return status;
}

sprax_status spx_level_transfers(const spx_coarsening *how, const spx_modes *modes,
                                 spx_level *level, spx_transfers *made)
{
    const spx_prolongation job = {.a = &how->wide->a,
                                  .inverse_diagonal = how->d,
                                  .tentative = *modes,
                                  .damping = how->damping,
                                  .cutoff = how->cutoff};
    *made = (spx_transfers){.modes = {1, NULL}};
    return modes->value ? from_modes(job, how, level, made) : from_constants(job, how, level, made);
}
