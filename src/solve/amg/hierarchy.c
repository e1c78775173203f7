/* Smoothed aggregation (Vanek, Mandel and Brezina 1996): each level's prolongator P is a Jacobi
 * step on the modes cut into aggregates, and the next level's matrix is R A P. R is P^H for a
 * Hermitian A and P^T for a symmetric one, so that the cycle has whichever symmetry A has. */
#include "solve/amg/hierarchy.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/status.h"

#include <math.h>

/* The cycles that formats are planned for, and the smoother's usual degree. */
enum { CYCLES = 20, DEGREE = 2 };

/* The least total time over stencils and linear and quadratic elements in three dimensions. */
static const double usual_threshold = 0.25, filtered_damping = 0.8, cutoff = 0.1;

typedef struct {
    const sprax_options *options;
    spx_hierarchy *h;
    bool modes_given;
    spx_modes modes;    /* of the level being built */
    spx_wide_rows wide; /* likewise */
    float *scale;       /* likewise, by column */
} builder;

static void clear_level(spx_level *level)
{
    sprax_matrix_destroy(&level->a);
    sprax_matrix_destroy(&level->p);
    sprax_matrix_destroy(&level->r);
    sprax_vector_destroy(&level->d);
    sprax_vector_destroy(&level->b);
    sprax_vector_destroy(&level->x);
    sprax_vector_destroy(&level->spare);
    spx_footprint_free(&level->footprint);
}

static void clear_values(spx_hierarchy *h)
{
    for (int l = 0; l < SPX_MOST_LEVELS; l++) clear_level(&h->level[l]);
    spx_coarsest_free(&h->coarsest);
    h->count = 0;
}

void spx_hierarchy_clear(spx_hierarchy *h)
{
    clear_values(h);
    for (int l = 0; l < SPX_MOST_LEVELS; l++) spx_aggregates_free(&h->level[l].aggregates);
    *h = (spx_hierarchy){0};
}

typedef struct {
    const spx_coarsening_kernels *kernels;
    const sprax_csr *a;
    bool summed;
    void *d;
    float *scale;
    spx_diagonal_facts facts[SPX_MAX_THREADS];
} inverting;

static void invert_part(void *data, spx_part part)
{
    inverting *job = data;
    job->facts[part.index] = job->kernels->invert_diagonal(job->a, part.begin, part.end,
                                                           job->summed, job->d, job->scale);
}

/* Without a real spectrum to estimate, the diagonal is that of l1-Jacobi, whose bound is 1. */
static sprax_status invert_diagonal(builder *build, spx_level *level)
{
    const sprax_csr *a = &build->wide.a;
    const int parts = spx_parts_for(spx_csr_entries(a));
    spx_accesses open = {0};
    spx_free(build->scale);
    build->scale = spx_alloc(a->cols, sizeof *build->scale);
    if (!build->scale) return SPRAX_ERROR_MEMORY;
    inverting job = {spx_kernels(&spx_coarsening_group, a->type),
                     a,
                     !build->h->hermitian,
                     spx_open(&open, level->d, SPRAX_WRITE_ONLY),
                     build->scale,
                     {{0, 0}}};
    if (open.status == SPRAX_OK) spx_parallel_rows(parts, a->rows, a->start, invert_part, &job);
    SPX_TRY(spx_close(&open));
    long double bound = 1;
    int64_t oscillating = 0;
    for (int part = 0; part < parts; part++) {
        bound = fmaxl(bound, job.facts[part].bound);
        oscillating += job.facts[part].oscillating;
    }
    SPX_TRY(spx_comm_reduce(build->wide.comm, SPRAX_MAX, 1, &bound));
    SPX_TRY(spx_comm_reduce_integers(build->wide.comm, SPRAX_SUM, 1, &oscillating));
    level->radius = (double)bound;
    level->oscillates = 2 * oscillating > level->a->rows.global;
    return spx_append_ghosts(build->wide.by_row, sizeof *build->scale, build->scale);
}

static sprax_status begin_level(builder *build, spx_level *level)
{
    level->degree = (int)spx_option_integer(build->options, SPX_OPTION_AMG_DEGREE, DEGREE);
    level->chebyshev = build->h->hermitian || build->h->symmetric;
    sprax_vector **vectors[] = {&level->d, &level->b, &level->x, &level->spare};
    for (int i = 0; i < 4; i++) SPX_TRY(spx_matrix_input(level->a, SPRAX_NO_TRANSPOSE, vectors[i]));
    SPX_TRY(spx_wide_rows_create(level->a, level->aggregates.size, &build->wide));
    return invert_diagonal(build, level);
}

/* Plans so many products with the level, and uses a few to tighten the bound on its spectrum. */
static sprax_status plan_and_measure(const builder *build, int64_t products, bool measure,
                                     spx_level *level)
{
    /* Gershgorin's bound is tight for the short stencils, whose graphs have two colours. */
    const double tight_bound = 2.02, tight_length = 7, margin = 1.1;
    SPX_TRY(spx_matrix_prepare(level->a, SPRAX_NO_TRANSPOSE, products, true));
    if (!measure || !build->h->hermitian ||
        (level->radius < tight_bound &&
         (double)level->a->entry_count <= tight_length * (double)level->a->rows.global))
        return SPRAX_OK;
    double estimate = 0;
    SPX_TRY(spx_level_radius(level, build->scale, &estimate));
    level->radius = fmin(level->radius, margin * estimate);
    return SPRAX_OK;
}

/* Keeps only the format that multiplies it, unless a transposed cycle may need the entries. */
static void freeze(const builder *build, sprax_matrix *m)
{
    if (build->h->hermitian || build->h->symmetric) spx_matrix_freeze(m);
}

/* Takes over the arrays. */
static sprax_status hold_transfer(const builder *build, sprax_csr *csr, sprax_matrix **m)
{
    SPX_TRY(spx_matrix_adopt(csr, build->options, m));
    SPX_TRY(spx_matrix_prepare(*m, SPRAX_NO_TRANSPOSE, CYCLES, true));
    freeze(build, *m);
    return SPRAX_OK;
}

typedef struct {
    spx_transfers way;
    sprax_matrix *a;
    bool too_dense;
} coarse_level;

static void free_coarse(coarse_level *coarse)
{
    spx_csr_free(&coarse->way.p);
    spx_csr_free(&coarse->way.r);
    sprax_matrix_destroy(&coarse->a);
    spx_free(coarse->way.modes.value);
    *coarse = (coarse_level){0};
}

/* Leaves coarse->a NULL where the aggregates are too few or too many to be worth a level. */
static sprax_status try_coarsening(const builder *build, const spx_coarsening *how,
                                   spx_level *level, coarse_level *coarse)
{
    const double least_shrinking = 0.8, most_growth = 2;
    SPX_TRY(spx_level_transfers(how, &build->modes, level, &coarse->way));
    const spx_exchange *shared = level->footprint.exchange;
    const int64_t rows = shared ? shared->owners->global : coarse->way.p.cols;
    if (rows == 0 || (double)rows > least_shrinking * (double)level->a->rows.global)
        return SPRAX_OK;
    SPX_TRY(spx_poll_interrupt());

    const double blocks = pow((double)build->modes.count / level->aggregates.size, 2);
    const double most =
        (most_growth * (double)level->a->entry_count + pow(SPX_MOST_DENSE, 2)) * fmax(1, blocks);
    const spx_galerkin terms = {.r = &coarse->way.r,
                                .wide = how->wide,
                                .p = &coarse->way.p,
                                .footprint = &level->footprint,
                                .group = build->modes.count,
                                .most = how->damping > 0 ? most : (double)INT64_MAX / 2,
                                .options = build->options};
    SPX_TRY(spx_galerkin_product(&terms, &coarse->a));
    coarse->too_dense = !coarse->a;
    return SPRAX_OK;
}

static spx_reach first_reach(const builder *build)
{
    if (!spx_option_is(build->options, SPX_OPTION_AMG_COARSENING, "auto"))
        return spx_option_is(build->options, SPX_OPTION_AMG_COARSENING, "aggressive")
                   ? SPX_TWO_LINKS
                   : SPX_ONE_LINK;
    const bool pays = !build->modes.value || build->modes.count > build->h->level->aggregates.size;
    return build->h->hermitian && pays ? SPX_TWO_LINKS_IF_WELL_LINKED : SPX_ONE_LINK;
}

static spx_coarsening coarsening_for(const builder *build, const spx_level *level)
{
    const bool first = level == build->h->level, constants = !build->modes.value;
    const double threshold = spx_option_number(build->options, SPX_OPTION_AMG_THRESHOLD);
    return (spx_coarsening){.wide = &build->wide,
                            .scale = build->scale,
                            .threshold = !isnan(threshold) ? threshold : usual_threshold,
                            .damping = constants ? filtered_damping : 4 / (3 * level->radius),
                            .cutoff = cutoff,
                            .modes_given = build->modes_given,
                            .hermitian = build->h->hermitian,
                            .symmetric = build->h->symmetric,
                            .reach = first ? first_reach(build) : SPX_ONE_LINK,
                            .rank_rows =
                                spx_option_integer(build->options, SPX_OPTION_AMG_RANK_ROWS, 1)};
}

/* Takes over what it needs of `coarse`. */
static sprax_status link_levels(builder *build, coarse_level *coarse, spx_level *level)
{
    const spx_modes fine = build->modes;

    /* A second visit to the next level costs little only where that is much smaller. */
    level->visits =
        level > build->h->level && 3 * coarse->a->entry_count < level->a->entry_count ? 2 : 1;
    build->modes = coarse->way.modes;
    coarse->way.modes = fine;
    level[1].aggregates.size = fine.count;
    level[1].a = coarse->a;
    coarse->a = NULL;
    SPX_TRY(hold_transfer(build, &coarse->way.p, &level->p));
    SPX_TRY(hold_transfer(build, &coarse->way.r, &level->r));
    if (!level->footprint.exchange) return SPRAX_OK;
    return spx_matrix_input(level->p, SPRAX_NO_TRANSPOSE, &level->footprint.values);
}

/* Makes the next level's matrix, unless coarsening has stalled. Where smoothing would fill it in,
 * as around the hubs of a graph, the prolongator goes without. */
static sprax_status coarsen(builder *build, spx_level *level)
{
    coarse_level coarse = {0};
    spx_accesses open = {0};
    spx_coarsening how = coarsening_for(build, level);
    how.d = spx_open(&open, level->d, SPRAX_READ);
    if (open.status == SPRAX_OK) open.status = try_coarsening(build, &how, level, &coarse);
    if (open.status == SPRAX_OK && coarse.too_dense) {
        free_coarse(&coarse);
        how.damping = 0;
        open.status = try_coarsening(build, &how, level, &coarse);
    }
    spx_wide_rows_free(&build->wide);
    sprax_status status = spx_close(&open);

    if (status == SPRAX_OK && coarse.a) status = link_levels(build, &coarse, level);
    free_coarse(&coarse);
    return status;
}

/* Coarsening is the peak of memory, so the level's format waits until after it. So does its radius,
 * unless the prolongator's step needs that. The first level is never factorised: that would not be
 * multigrid. */
static sprax_status build_level(builder *build, spx_level *level)
{
    const int64_t coarsest = spx_option_integer(build->options, SPX_OPTION_AMG_COARSEST_ROWS, 1);
    spx_hierarchy *h = build->h;
    const bool first = level == h->level, constants = !build->modes.value;
    const bool last = h->count == SPX_MOST_LEVELS || (!first && level->a->rows.global <= coarsest);
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(begin_level(build, level));
    if (!constants) SPX_TRY(plan_and_measure(build, 1, true, level));
    if (!first && !last && level->oscillates)
        SPX_TRY(spx_coarsest_create_for_waves(build->options, h));
    if (!last && !h->coarsest.solver) SPX_TRY(coarsen(build, level));
    if (!level->p && !first && !h->coarsest.solver) SPX_TRY(spx_coarsest_create(build->options, h));
    if (spx_coarsest_exists(&h->coarsest)) return SPRAX_OK;
    SPX_TRY(plan_and_measure(build, 2 * (int64_t)level->degree * CYCLES, constants, level));
    if (level->p) freeze(build, level->a);
    return SPRAX_OK;
}

static sprax_status build_levels(builder *build)
{
    spx_hierarchy *h = build->h;
    spx_level *level = h->level;
    for (h->count = 1;; h->count++, level++) {
        SPX_TRY(build_level(build, level));
        if (!level->p) break;
    }

    /* An exact solve gains nothing from a second. */
    if (spx_coarsest_exists(&h->coarsest)) level[-1].visits = 1;
    return SPRAX_OK;
}

sprax_status spx_hierarchy_build(const sprax_problem *problem, int block_size, spx_modes modes,
                                 spx_hierarchy *h)
{
    builder build = {.options = problem->options,
                     .h = h,
                     .modes_given = problem->near_null_space != NULL,
                     .modes = modes};
    clear_values(h);
    h->level[0].aggregates.size = block_size;
    sprax_status status =
        spx_matrix_retyped(problem->a, h->type, h->scale, problem->options, &h->level[0].a);
    if (status == SPRAX_OK) status = build_levels(&build);
    spx_free(build.modes.value);
    spx_free(build.scale);
    spx_wide_rows_free(&build.wide);
    return status;
}
