/* One run of the current route: how far to ask it to go, and whether to keep what it gives. */
#include "base/scalar.h"
#include "base/status.h"
#include "solve/driver/column.h"

#include <math.h>

/* A run is asked for at least this reduction, so that a gain can be told from noise. */
static const double least_reduction = 0.25;

sprax_status spx_column_judge(spx_column_solve *s, const sprax_vector *x, spx_verdict *verdict)
{
    return spx_judge_solution(s->watch.judge, &s->watch.goal, x, s->r, verdict);
}

sprax_status spx_column_restore_residual(spx_column_solve *s)
{
    spx_verdict same;
    if (!s->r_is_spent) return SPRAX_OK;
    s->r_is_spent = false;
    return s->x_is_zero ? sprax_vector_assign(1, s->watch.goal.b, s->r)
                        : spx_column_judge(s, s->watch.column->x, &same);
}

/* A method's estimate drifts from the true residual, so one run is not asked for all the digits. */
static spx_pace pace_for(const spx_column_solve *s)
{
    enum { LEAST_PLATEAU = 200, MOST_PLATEAU = 5000 };
    const sprax_solver *solver = s->watch.solver;
    const double epsilon = spx_type_epsilon(s->r->type);
    const int64_t plateau = spx_max(LEAST_PLATEAU, spx_min(s->r->rows.global, MOST_PLATEAU));
    if (s->fixed_work)
        return (spx_pace){.target = pow(epsilon, epsilon > 1e-10 ? 1.5 : 6),
                          .horizon = sqrt(epsilon),
                          .patience = s->seeks_residual ? solver->corrector.route.patience : 0,
                          .plateau = s->bounded ? 0 : plateau};

    spx_pace pace = {
        .target = fmax(fmin((double)s->watch.verdict.reduction, least_reduction), 8 * epsilon),
        .patience = solver->corrector.route.patience,
        .floor = sqrt(epsilon)};
    if (!s->bounded || solver->strategy.count > 1) pace.plateau = plateau;
    if (solver->staleness.stale && solver->staleness.fresh_rate > 0)
        pace.patience = 4 + (int64_t)(-2 * solver->staleness.fresh_rate * log10(pace.target));
    return pace;
}

bool spx_column_criterion_succeeds(const spx_column_solve *s)
{
    char line[1];
    return spx_criterion_verdict(s->watch.column->criterion, line, sizeof line);
}

/* A caller who fixes the work wants the last iterate, better or not, unless the run has failed. */
static bool wants_last_iterate(const spx_column_solve *s)
{
    const spx_halt halt = s->watch.halt;
    if (!s->fixed_work || !s->bounded || s->seeks_residual) return false;
    if (halt == SPX_CRITERION) return spx_column_criterion_succeeds(s);
    return halt != SPX_DIVERGED && halt != SPX_STAGNATED;
}

sprax_status spx_column_correct(spx_column_solve *s, long double *gained)
{
    spx_watch *watch = &s->watch;
    const spx_column *column = watch->column;
    spx_corrector *corrector = &watch->solver->corrector;
    const int64_t left =
        column->max_iterations < 0 ? INT64_MAX : column->max_iterations - watch->progress.iteration;
    spx_run_outcome outcome;
    SPX_TRY(spx_column_restore_residual(s));
    if (s->null_space) SPX_TRY(spx_null_space_remove(s->null_space, s->r, NULL));
    watch->pace = pace_for(s);
    watch->halt = SPX_GO_ON;
    watch->running = true;
    const sprax_status status = spx_corrector_run(
        corrector, watch->judge, (spx_run){column->request->op, left, spx_watch_iteration, watch},
        s->r, s->d, &outcome);
    watch->running = false;
    SPX_TRY(status);
    if (watch->halt == SPX_GO_ON)
        watch->halt = outcome.iterations < left ? SPX_BROKE_DOWN : SPX_LIMIT;

    spx_verdict verdict;
    if (!s->x_is_zero) SPX_TRY(sprax_vector_add(1, column->x, 1, s->d));
    if (s->null_space) SPX_TRY(spx_null_space_remove(s->null_space, s->d, NULL));
    SPX_TRY(spx_column_judge(s, s->d, &verdict));
    bool inflated = false;
    SPX_TRY(spx_column_is_inflated(s, s->d, &verdict, &inflated));
    *gained = inflated ? 1 : verdict.merit / watch->verdict.merit;
    s->r_is_spent =
        !verdict.converged && !(*gained < 1) && !(isfinite(verdict.merit) && wants_last_iterate(s));
    if (!s->r_is_spent) {
        SPX_TRY(sprax_vector_assign(1, s->d, column->x));
        watch->verdict = verdict;
        s->x_is_zero = false;
    }
    if (!corrector->route.method) spx_watch_refinement(watch);
    return watch->status;
}
