/* Solving one column: correct, judge, and move up a route when the current one stops gaining. */
#include "solve/driver/column.h"
#include "base/clock.h"
#include "base/status.h"
#include "solve/preconditioner.h"

#include <math.h>

/* A run counts as a gain if it halves the residual. Refinement that gains less than its own figure
 * hands its factors to GMRES. */
static const double gain = 0.5, refinement_gain = 0.1;

static const char *words_for(spx_halt halt)
{
    switch (halt) {
    case SPX_SLOW:
        return "too slow";
    case SPX_DIVERGED:
        return "diverged";
    case SPX_BROKE_DOWN:
        return "broke down";
    default:
        return "stagnated";
    }
}

static sprax_reason reason_for(spx_halt halt)
{
    if (halt == SPX_DIVERGED) return SPRAX_REASON_DIVERGED;
    return halt == SPX_BROKE_DOWN ? SPRAX_REASON_BREAKDOWN : SPRAX_REASON_STAGNATED;
}

/* What another right-hand side or an earlier matrix ruled out is tried before giving up. */
static void run_out_of_routes(spx_column_solve *s, sprax_reason reason)
{
    s->reason = reason;
    s->done = !s->routes_passed;
    if (s->routes_passed) spx_solver_rewind(s->watch.solver);
    s->routes_passed = false;
}

/* Singular factors M make A M a projector, which has few distinct singular values. So LSMR soon
 * finds the best x, where b has no solution. */
static bool may_fit_with_factors(const spx_column_solve *s)
{
    const sprax_solver *solver = s->watch.solver;
    return solver->singular && !solver->strategy.route[solver->route].method &&
           !s->watch.judge->least_squares && !solver->corrector.route.method->least_squares;
}

static void fit_with_factors(sprax_solver *solver)
{
    enum { PATIENCE = 600 };
    spx_corrector_use_method(spx_registry_find(spx_methods(), "lsmr"), &solver->corrector);
    solver->corrector.route.patience = PATIENCE;
    spx_solver_note_route(solver, "b may lie outside the range");
}

static sprax_status give_up_route(spx_column_solve *s)
{
    sprax_solver *solver = s->watch.solver;
    spx_corrector *corrector = &solver->corrector;
    spx_journal_last(&solver->journal)->outcome = words_for(s->watch.halt);
    if (solver->staleness.stale)
        return spx_solver_refresh(solver, "the kept preconditioner no longer serves");
    bool floats = false;
    SPX_TRY(spx_column_blame_floating_parts(s, &floats));
    SPX_TRY(spx_column_blame_declaration(s));
    if (!floats && !s->done) SPX_TRY(spx_column_blame_range(s));
    if (floats || s->done) return SPRAX_OK;
    if (s->watch.verdict.at_rounding && !solver->singular) {
        spx_column_finish(s, SPRAX_REASON_ROUNDING);
    } else if (!corrector->route.method && !s->watch.judge->least_squares) {
        spx_corrector_use_method(spx_registry_find(spx_methods(), "gmres"), corrector);
        spx_solver_note_route(solver, "the factors are too inexact for plain refinement");
    } else if (may_fit_with_factors(s)) {
        fit_with_factors(solver);
    } else if (solver->route + 1 == solver->strategy.count) {
        run_out_of_routes(s, reason_for(s->watch.halt));
    } else {
        s->reason = reason_for(s->watch.halt);
        return spx_solver_next_route(solver);
    }
    return SPRAX_OK;
}

/* A criterion that was met on an estimate stands only if the true residual bears it out. */
static sprax_status weigh_criterion(spx_column_solve *s)
{
    bool holds = !spx_column_criterion_succeeds(s);
    if (!holds) SPX_TRY(spx_watch_criterion_holds(&s->watch, &holds));
    if (holds) spx_column_finish(s, SPRAX_REASON_CRITERION);
    return SPRAX_OK;
}

static sprax_status decide(spx_column_solve *s, int64_t iterations, long double gained)
{
    const spx_watch *watch = &s->watch;
    const spx_halt halt = watch->halt;
    if (halt == SPX_CRITERION) SPX_TRY(weigh_criterion(s));
    if (s->done || watch->verdict.converged || halt == SPX_CANCELLED ||
        watch->progress.iteration == watch->column->max_iterations)
        return SPRAX_OK;
    const bool may_restart =
        halt == SPX_REACHED || halt == SPX_FLOOR || halt == SPX_BROKE_DOWN || halt == SPX_CRITERION;
    const bool counting = s->fixed_work && s->bounded && iterations > 0 && !s->r_is_spent &&
                          (halt == SPX_REACHED || watch->verdict.at_rounding);
    const double enough = watch->solver->corrector.route.method ? gain : refinement_gain;
    return may_restart && (gained <= enough || counting) ? SPRAX_OK : give_up_route(s);
}

static sprax_status step(spx_column_solve *s)
{
    spx_watch *watch = &s->watch;
    sprax_solver *solver = watch->solver;
    SPX_TRY(spx_solver_ready_route(solver));
    if (!solver->corrector.ready) {
        run_out_of_routes(s, s->reason);
        return SPRAX_OK;
    }
    if (spx_route_factorises(&solver->corrector.route)) s->routes_passed = false;
    const int64_t before = watch->progress.iteration;
    const double begun = spx_seconds();
    long double gained = 1;
    SPX_TRY(spx_column_correct(s, &gained));

    const int64_t iterations = watch->progress.iteration - before;
    spx_attempt *attempt = spx_journal_last(&solver->journal);
    if (!attempt->detail[0])
        spx_preconditioner_describe(solver->corrector.m, attempt->detail, sizeof attempt->detail);
    spx_solver_note_places(solver);
    attempt->iterations += iterations;
    attempt->seconds += spx_seconds() - begun;
    attempt->residual = spx_watch_residual(watch);
    spx_solver_note_rate(solver, iterations, -log10(watch->pace.best));
    return decide(s, iterations, gained);
}

static sprax_status begin(spx_column_solve *s, long double *removed)
{
    spx_watch *watch = &s->watch;
    const spx_column *column = watch->column;
    SPX_TRY(spx_vector_like(column->b, &s->r));
    SPX_TRY(spx_vector_like(column->x, &s->d));
    sprax_vector_prefer(s->r, watch->solver->system.device);
    sprax_vector_prefer(s->d, watch->solver->system.device);
    SPX_TRY(spx_judge_goal(watch->judge, column->b, column->rtol, column->atol, &watch->goal));
    bool floats = false;
    SPX_TRY(spx_column_project_declared(s, removed));
    SPX_TRY(spx_column_project_found(s, &floats));

    /* A guess would carry its own null component into a minimum-norm solution. */
    const bool guess = column->request->use_guess && watch->goal.size > 0 &&
                       column->b->rows.global >= column->x->rows.global;
    watch->verdict = spx_judge_zero(watch->judge, &watch->goal);
    s->x_is_zero = s->r_is_spent = true;
    if (guess) {
        spx_verdict verdict;
        if (s->null_space) SPX_TRY(spx_null_space_remove(s->null_space, column->x, NULL));
        SPX_TRY(spx_column_judge(s, column->x, &verdict));
        const long double to_beat = column->from_batch ? watch->verdict.merit : INFINITY;
        s->x_is_zero = s->r_is_spent = !(verdict.merit < to_beat);
        if (!s->x_is_zero) watch->verdict = verdict;
    }
    if (s->x_is_zero) SPX_TRY(sprax_vector_fill(0, column->x));
    spx_watch_begin(watch);
    SPX_TRY(watch->status);
    if (column->criterion) SPX_TRY(spx_watch_criterion_holds(watch, &s->done));
    s->reason = s->done ? SPRAX_REASON_CRITERION : SPRAX_REASON_BREAKDOWN;
    return SPRAX_OK;
}

static sprax_status run(spx_column_solve *s, spx_column_outcome *outcome)
{
    spx_watch *watch = &s->watch;
    const spx_column *column = watch->column;
    SPX_TRY(begin(s, &outcome->removed));
    while (!s->done) {
        if (watch->verdict.converged)
            spx_column_finish(s, SPRAX_REASON_TOLERANCE);
        else if (column->cancelled || watch->halt == SPX_CANCELLED)
            spx_column_finish(s, SPRAX_REASON_CANCELLED);
        else if (watch->progress.iteration == column->max_iterations)
            spx_column_finish(s, SPRAX_REASON_MAX_ITERATIONS);
        else
            SPX_TRY(step(s));
    }
    SPX_TRY(spx_column_diagnose(s));

    outcome->reason = s->reason;
    outcome->converged = s->reason == SPRAX_REASON_TOLERANCE ||
                         (s->reason == SPRAX_REASON_CRITERION && spx_column_criterion_succeeds(s));
    outcome->iterations = watch->progress.iteration;
    outcome->residual = watch->verdict.residual;
    outcome->size = watch->goal.size;
    outcome->hidden_rows = !outcome->converged && watch->verdict.residual <= watch->goal.target;
    outcome->false_null_space = s->false_null_space;
    if (s->unreachable > 0) spx_column_count_unreachable(s, outcome);
    outcome->cancelled = column->cancelled || watch->halt == SPX_CANCELLED;
    return SPRAX_OK;
}

sprax_status spx_solve_column(sprax_solver *solver, const spx_column *column,
                              spx_column_outcome *outcome)
{
    const spx_judge *judge = NULL;
    *outcome = (spx_column_outcome){0};
    SPX_TRY(spx_solver_judge(solver, column->request->op, &judge));
    const bool counts = column->criterion && spx_criterion_fixes_work(column->criterion);
    spx_column_solve s = {.watch = {.solver = solver, .column = column, .judge = judge},
                          .fixed_work = column->rtol == 0 && column->atol == 0,
                          .bounded = column->max_iterations >= 0 || counts,
                          .seeks_residual = column->criterion && !counts,
                          .routes_passed = solver->route > 0};
    const sprax_status status = run(&s, outcome);
    sprax_vector_destroy(&s.b);
    sprax_vector_destroy(&s.r);
    sprax_vector_destroy(&s.d);
    return status;
}
