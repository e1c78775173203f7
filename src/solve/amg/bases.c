/* The tentative prolongator: within each aggregate the modes are Q R, of which Q stays and R is the
 * next level's modes. Where an aggregate spans ranks, each factors its own piece, the owner factors
 * the pieces' R once more, as in TSQR (Demmel and others 2012), and Q is the modes over that R. */
#include "base/memory.h"
#include "base/status.h"
#include "solve/amg/modes.h"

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

/* `fine` becomes Q. */
static sprax_status factor(sprax_type type, int64_t nodes, const spx_aggregates *aggregates,
                           spx_modes fine, spx_modes *coarse)
{
    const int64_t count = aggregates->count;
    SPX_TRY(spx_modes_allocate(type, count * fine.count, fine.count, coarse));
    int64_t *next = spx_alloc_zeroed(count, sizeof *next);
    factoring job = {spx_kernels(&spx_coarsening_group, type),
                     type,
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
        spx_parallel_rows(spx_parts_for(nodes * job.size * fine.count * fine.count), count,
                          job.start, factor_part, &job);
    }
    spx_free(next);
    spx_free(job.start);
    spx_free(job.member);
    return allocated ? SPRAX_OK : SPRAX_ERROR_MEMORY;
}

/* Turns the R of this rank's pieces into that of the whole aggregates. */
static sprax_status join_pieces(const spx_exchange *plan, sprax_type type, spx_modes pieces,
                                spx_modes *coarse)
{
    const int k = pieces.count;
    const size_t row_size = (size_t)k * sprax_type_size(type);
    const spx_aggregates stacks = {.size = k,
                                   .count = plan->owners->local / k,
                                   .label = spx_alloc(plan->sends / k, sizeof *stacks.label)};
    if (!stacks.label) return SPRAX_ERROR_MEMORY;
    for (int64_t p = 0; p < plan->sends / k; p++) stacks.label[p] = plan->sent[p * k] / k;
    spx_modes arrived = {0};
    sprax_status status = spx_modes_allocate(type, plan->sends, k, &arrived);
    if (status == SPRAX_OK)
        status = spx_exchange_return(plan, row_size, pieces.value, arrived.value);
    if (status == SPRAX_OK) status = factor(type, plan->sends / k, &stacks, arrived, coarse);
    if (status == SPRAX_OK)
        status = spx_exchange_fetch(plan, row_size, coarse->value, pieces.value);
    spx_free(arrived.value);
    spx_free(stacks.label);
    return status;
}

typedef struct {
    sprax_type type;
    const int32_t *label;
    spx_modes r, modes;
} dividing;

static void divide_part(void *data, spx_part part)
{
    const dividing *job = data;
    const spx_coarsening_kernels *kernels = spx_kernels(&spx_coarsening_group, job->type);
    kernels->divide_modes(part.begin, part.end, job->label, job->r.value, job->modes);
}

sprax_status spx_level_bases(const spx_wide_rows *wide, const spx_level *level,
                             const int32_t *label, const spx_modes *modes, spx_modes *tentative,
                             spx_modes *coarse)
{
    const sprax_type type = wide->a.type;
    const int64_t rows = wide->a.rows, nodes = rows / level->aggregates.size;
    const size_t row_size = (size_t)modes->count * sprax_type_size(type);
    SPX_TRY(spx_modes_allocate(type, wide->a.cols, modes->count, tentative));
    spx_parallel_copy(tentative->value, modes->value, (size_t)rows * row_size);
    if (!wide->by_row) return factor(type, nodes, &level->aggregates, *tentative, coarse);

    dividing job = {.type = type, .label = label, .modes = *tentative};
    sprax_status status = factor(type, nodes, &level->aggregates, *tentative, &job.r);
    if (status == SPRAX_OK) status = join_pieces(level->footprint.exchange, type, job.r, coarse);
    if (status == SPRAX_OK) {
        spx_parallel_copy(tentative->value, modes->value, (size_t)rows * row_size);
        spx_parallel_for(spx_parts_for(rows * modes->count * modes->count), rows, divide_part,
                         &job);
        status = spx_append_ghosts(wide->by_row, row_size, tentative->value);
    }
    spx_free(job.r.value);
    return status;
}
