#include "solve/driver/judge.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "solve/ranks/rows.h"

#include <math.h>

/* A residual within this many epsilons of |A||x| + |b| is rounding. */
enum { ROUNDING_EPSILONS = 4 };

/* Rounding errors that may reach this share of the residual or its target call for an audit. */
static const long double tolerable_noise = 0.02L;

typedef struct {
    const spx_survey_kernels *kernels;
    const spx_judge *judge;
    void *weight;
} weighing;

static void weigh_part(void *data, spx_part part)
{
    const weighing *job = data;
    job->kernels->weigh(spx_local_csr(job->judge->a), spx_halo_csr(job->judge->a), part.begin,
                        part.end, job->judge->largest, job->weight);
}

static sprax_status weigh_rows(spx_judge *judge)
{
    const sprax_csr *a = spx_local_csr(judge->a);
    spx_accesses open = {0};
    SPX_TRY(spx_vector_like(judge->spare, &judge->weights));
    weighing job = {spx_kernels(&spx_survey_group, a->type), judge,
                    spx_open(&open, judge->weights, SPRAX_WRITE_ONLY)};
    if (open.status == SPRAX_OK)
        spx_parallel_rows(spx_parts_for(spx_csr_entries(a)), a->rows, a->start, weigh_part, &job);
    return spx_close(&open);
}

static sprax_status set_up(const sprax_matrix *a, const spx_survey *survey, sprax_transpose op,
                           spx_judge *judge)
{
    spx_row_tally tally = survey->tally;
    if (op == SPRAX_NO_TRANSPOSE || !survey->has_entries) {
        judge->a = spx_matrix_retain(a);
        judge->op = op;
    } else {
        SPX_TRY(sprax_matrix_copy(a, op, a->type, a->options, &judge->a));
        SPX_TRY(sprax_matrix_set_format(judge->a, "auto"));
        SPX_TRY(spx_tally_matrix(judge->a, &tally));
    }
    judge->least_squares = !survey->square;
    judge->largest = tally.largest;
    SPX_TRY(spx_matrix_output(judge->a, judge->op, &judge->spare));
    SPX_TRY(spx_matrix_input(judge->a, judge->op, &judge->gradient));
    return survey->square && spx_rows_differ_widely(&tally) ? weigh_rows(judge) : SPRAX_OK;
}

sprax_status spx_judge_create(const sprax_matrix *a, const spx_survey *survey, sprax_transpose op,
                              spx_judge *judge)
{
    *judge = (spx_judge){0};
    const sprax_status status = set_up(a, survey, op, judge);
    if (status != SPRAX_OK) spx_judge_clear(judge);
    return status;
}

void spx_judge_clear(spx_judge *judge)
{
    sprax_matrix_destroy(&judge->a);
    sprax_vector_destroy(&judge->weights);
    sprax_vector_destroy(&judge->spare);
    sprax_vector_destroy(&judge->gradient);
}

sprax_status spx_gradient_norm(const sprax_matrix *a, sprax_transpose op, const sprax_vector *r,
                               sprax_vector *spare, sprax_vector *gradient, long double *norm)
{
    long double size = 0;
    SPX_TRY(sprax_vector_norm(r, SPRAX_NORM_2, &size));
    *norm = size;
    if (size == 0 || !isfinite(size)) return SPRAX_OK;
    SPX_TRY(sprax_vector_assign(1 / size, r, spare));
    if (op == SPRAX_TRANSPOSE) SPX_TRY(spx_vector_conjugate(spare, spare)); /* (A^T)^H = conj(A) */
    SPX_TRY(sprax_matrix_apply(a, op == SPRAX_NO_TRANSPOSE ? SPRAX_ADJOINT : SPRAX_NO_TRANSPOSE, 1,
                               spare, 0, gradient));
    SPX_TRY(sprax_vector_norm(gradient, SPRAX_NORM_2, norm));
    *norm *= size;
    return SPRAX_OK;
}

static sprax_status gradient_norm(const spx_judge *judge, const sprax_vector *r, long double *norm)
{
    return spx_gradient_norm(judge->a, judge->op, r, judge->spare, judge->gradient, norm);
}

static sprax_status weighted_norm(const spx_judge *judge, const sprax_vector *r, long double *norm)
{
    *norm = 0;
    if (!judge->weights) return SPRAX_OK;
    SPX_TRY(sprax_vector_multiply(judge->weights, r, judge->spare));
    return sprax_vector_norm(judge->spare, SPRAX_NORM_2, norm);
}

sprax_status spx_judge_goal(const spx_judge *judge, const sprax_vector *b, double rtol,
                            long double atol, spx_goal *goal)
{
    *goal = (spx_goal){.b = b};
    SPX_TRY(judge->least_squares ? gradient_norm(judge, b, &goal->size)
                                 : sprax_vector_norm(b, SPRAX_NORM_2, &goal->size));
    SPX_TRY(weighted_norm(judge, b, &goal->weighted_size));
    if (!isfinite(goal->size) || !isfinite(goal->weighted_size))
        return sprax_fail(SPRAX_ERROR_INPUT, "b is too large for this matrix: x would overflow %s",
                          sprax_type_name(b->type));
    goal->target = fmaxl(rtol * goal->size, atol);
    if (goal->size > 0) goal->weighted_target = goal->target / goal->size * goal->weighted_size;
    return SPRAX_OK;
}

/* `floor` and `weighted_floor` are the rounding levels, or 0 where they were not worth finding. */
static spx_verdict conclude(const spx_judge *judge, const spx_goal *goal, long double residual,
                            long double weighted, long double floor, long double weighted_floor)
{
    const long double epsilon = spx_type_epsilon(judge->a->type);
    spx_verdict verdict = {.residual = residual, .weighted = weighted, .reduction = 1};
    if (!isfinite(residual) || !isfinite(weighted)) {
        verdict.merit = INFINITY;
        return verdict;
    }
    const bool plain_holds = residual <= goal->target;
    const bool weighted_holds = weighted <= fmaxl(goal->weighted_target, weighted_floor);
    verdict.converged = plain_holds && weighted_holds;
    verdict.at_rounding = !plain_holds && residual <= floor && weighted_holds;
    if (!plain_holds) verdict.reduction = goal->target / residual;
    if (!weighted_holds)
        verdict.reduction = fminl(verdict.reduction, goal->weighted_target / weighted);

    /* A product, so that a gain in either test counts while the other stands still. */
    verdict.merit = goal->size > 0 ? residual / goal->size : residual;
    if (goal->weighted_size > 0)
        verdict.merit =
            fmaxl(verdict.merit, epsilon) * fmaxl(weighted / goal->weighted_size, epsilon);
    return verdict;
}

spx_verdict spx_judge_zero(const spx_judge *judge, const spx_goal *goal)
{
    return conclude(judge, goal, goal->size, goal->weighted_size, 0, 0);
}

typedef struct {
    const spx_survey_kernels *kernels;
    spx_audit audit;
    spx_audit_sums *by_part;
} auditing;

static void audit_part(void *data, spx_part part)
{
    const auditing *job = data;
    job->by_part[part.index] = job->kernels->audit(&job->audit, part.begin, part.end);
}

static sprax_status fetch_ghosts(const sprax_matrix *a, const void *x, void **ghosts)
{
    const size_t size = sprax_type_size(a->type);
    *ghosts = spx_alloc(spx_halo_csr(a)->cols, size);
    return *ghosts ? spx_exchange_fetch(a->shared->exchange, size, x, *ghosts) : SPRAX_ERROR_MEMORY;
}

/* The residual again, in more precision, with the norms of it and of its rounding level. */
static sprax_status audit(const spx_judge *judge, const spx_goal *goal, const sprax_vector *x,
                          bool drop_noise, sprax_vector *r, spx_audit_sums *norms)
{
    const sprax_csr *a = spx_local_csr(judge->a);
    const int parts = spx_parts_for(spx_csr_entries(a));
    spx_audit_sums by_part[SPX_MAX_THREADS] = {0};
    spx_accesses open = {0};
    auditing job = {
        spx_kernels(&spx_survey_group, a->type),
        {.a = a, .halo = spx_halo_csr(judge->a), .scale = 1 / goal->size, .drop_noise = drop_noise},
        by_part};
    job.audit.r = spx_open(&open, r, SPRAX_WRITE_ONLY);
    job.audit.x = spx_open(&open, x, SPRAX_READ);
    job.audit.b = spx_open(&open, goal->b, SPRAX_READ);
    job.audit.weight = judge->weights ? spx_open(&open, judge->weights, SPRAX_READ) : NULL;
    void *ghosts = NULL;
    if (open.status == SPRAX_OK && job.audit.halo)
        open.status = fetch_ghosts(judge->a, job.audit.x, &ghosts);
    job.audit.ghosts = ghosts;
    if (open.status == SPRAX_OK) spx_parallel_rows(parts, a->rows, a->start, audit_part, &job);
    spx_free(ghosts);
    SPX_TRY(spx_close(&open));

    long double sums[5] = {0};
    for (const spx_audit_sums *part = by_part; part < by_part + parts; part++) {
        sums[0] += part->residual;
        sums[1] += part->level;
        sums[2] += part->weighted_residual;
        sums[3] += part->weighted_level;
        sums[4] += part->textbook_residual;
    }
    SPX_TRY(spx_comm_reduce(r->rows.comm, SPRAX_SUM, 5, sums));
    *norms = (spx_audit_sums){goal->size * sqrtl(sums[0]), goal->size * sqrtl(sums[1]),
                              goal->size * sqrtl(sums[2]), goal->size * sqrtl(sums[3]),
                              goal->size * sqrtl(sums[4])};
    return SPRAX_OK;
}

/* The size of A x's terms, for want of a better bound on its rounding errors. */
static sprax_status rough_level(const spx_judge *judge, const spx_goal *goal, const sprax_vector *x,
                                long double *level)
{
    SPX_TRY(sprax_vector_norm(x, SPRAX_NORM_2, level));
    *level = *level * judge->largest + (judge->least_squares ? 0 : goal->size);
    return SPRAX_OK;
}

static sprax_status judge_least_squares(const spx_judge *judge, const spx_goal *goal,
                                        const sprax_vector *r, long double r_norm,
                                        long double level, spx_verdict *verdict)
{
    const long double rounding = ROUNDING_EPSILONS * spx_type_epsilon(r->type);
    long double gradient = 0;
    SPX_TRY(gradient_norm(judge, r, &gradient));
    *verdict = conclude(judge, goal, isfinite(level) ? gradient : level, 0,
                        rounding * (goal->size + judge->largest * (level + r_norm)), 0);
    return SPRAX_OK;
}

/* Whether rounding in the large rows may outweigh what is left to gain, or that in any row the
 * weighted target. Its level leaves out the rows' lengths, hence a second margin. */
static bool rounding_may_swamp(const spx_judge *judge, const spx_goal *goal,
                               const spx_verdict *verdict, long double level)
{
    const long double noise = spx_type_epsilon(judge->a->type) / tolerable_noise;
    return noise * level > verdict->reduction * verdict->residual ||
           noise * (level / judge->largest + goal->weighted_size) >
               tolerable_noise * goal->weighted_target;
}

sprax_status spx_judge_solution(const spx_judge *judge, const spx_goal *goal, const sprax_vector *x,
                                sprax_vector *r, spx_verdict *verdict)
{
    const long double epsilon = spx_type_epsilon(x->type), rounding = ROUNDING_EPSILONS * epsilon;
    long double residual = 0, weighted = 0, level = 0;
    SPX_TRY(spx_matrix_residual(judge->a, judge->op, x, goal->b, r, &residual));
    SPX_TRY(rough_level(judge, goal, x, &level));
    if (judge->least_squares) return judge_least_squares(judge, goal, r, residual, level, verdict);
    SPX_TRY(weighted_norm(judge, r, &weighted));
    *verdict = conclude(judge, goal, isfinite(level) ? residual : level, weighted, 0, 0);

    const bool noisy = epsilon * level > tolerable_noise * fmaxl(goal->target, residual);
    const bool hidden_rows = residual <= goal->target && !verdict->converged;
    const bool swamped = hidden_rows && rounding_may_swamp(judge, goal, verdict, level);
    if (!isfinite(verdict->merit) || (!noisy && !swamped)) return SPRAX_OK;
    if (!spx_local_csr(judge->a)) {
        *verdict = conclude(judge, goal, residual, 0, rounding * level, 0);
        return SPRAX_OK;
    }
    /* Where rounding matters, the test must also hold in more precision, and as a caller's own loop
     * would find it: a residual that is small only as this library happens to round it is no
     * answer. Large rows that are solved to rounding are left out of r, or they would swamp the
     * correction for the small ones. */
    spx_audit_sums exact;
    SPX_TRY(audit(judge, goal, x, hidden_rows, r, &exact));
    *verdict =
        conclude(judge, goal, fmaxl(residual, fmaxl(exact.residual, exact.textbook_residual)),
                 judge->weights ? exact.weighted_residual : 0, rounding * exact.level,
                 rounding * exact.weighted_level);
    return SPRAX_OK;
}

sprax_status spx_judge_inconsistent(const spx_judge *judge, const sprax_vector *r, bool *is)
{
    long double size = 0, gradient = 0;
    *is = false;
    if (!spx_local_csr(judge->a) || judge->least_squares) return SPRAX_OK;
    SPX_TRY(sprax_vector_norm(r, SPRAX_NORM_2, &size));
    SPX_TRY(gradient_norm(judge, r, &gradient));
    *is = !judge->weights && gradient <= sqrt(spx_type_epsilon(r->type)) * judge->largest * size;
    return SPRAX_OK;
}
