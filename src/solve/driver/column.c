/* Solving one column: correct, judge, and move up a route when the current one stops gaining. */
#include "base/clock.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/driver/watch.h"
#include "solve/preconditioner.h"

#include <math.h>

/* A run is asked for at least this reduction, and counts as a gain if half of it shows. Refinement
 * that gains less than its own figure hands its factors to GMRES. */
static const double least_reduction = 0.25, gain = 0.5, refinement_gain = 0.1;

/* A share of b that nobody would accept as the tolerance. */
static const double gross_residual = 1e-3;

typedef struct {
    spx_watch watch;
    const spx_null_space *null_space; /* what is projected out, or NULL */
    sprax_vector *b;                  /* the projected right-hand side, where there is one */
    sprax_vector *r, *d;
    long double unreachable; /* the norm of b along constants that were found null */
    bool false_null_space;
    bool x_is_zero;
    bool fixed_work;     /* no tolerance: the caller's count or criterion alone ends it */
    bool bounded;        /* by a count or a time, so a plateau need not end it */
    bool seeks_residual; /* by the caller's criterion, so only a better x will do */
    bool routes_passed;  /* by earlier solves, and they may yet serve this one */
    bool r_is_spent;     /* by a correction that was rejected */
    bool done;
    sprax_reason reason;
} solve;

static void finish(solve *s, sprax_reason reason)
{
    s->done = true;
    s->reason = reason;
}

static sprax_status judge(solve *s, const sprax_vector *x, spx_verdict *verdict)
{
    return spx_judge_solution(s->watch.judge, &s->watch.goal, x, s->r, verdict);
}

/* r = b - A x for the best x. */
static sprax_status restore_residual(solve *s)
{
    spx_verdict same;
    if (!s->r_is_spent) return SPRAX_OK;
    s->r_is_spent = false;
    return s->x_is_zero ? sprax_vector_assign(1, s->watch.goal.b, s->r)
                        : judge(s, s->watch.column->x, &same);
}

/* A method's estimate drifts from the true residual, so one run is not asked for all the digits. */
static spx_pace pace_for(const solve *s)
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

static bool criterion_means_success(const solve *s)
{
    char line[1];
    return spx_criterion_verdict(s->watch.column->criterion, line, sizeof line);
}

/* A caller who fixes the work wants the last iterate, better or not, unless the run has failed. */
static bool wants_last_iterate(const solve *s)
{
    const spx_halt halt = s->watch.halt;
    if (!s->fixed_work || !s->bounded || s->seeks_residual) return false;
    if (halt == SPX_CRITERION) return criterion_means_success(s);
    return halt != SPX_DIVERGED && halt != SPX_STAGNATED;
}

/* Runs the current route once, and keeps x + d if that is better. `gained` is by how much. */
static sprax_status correct(solve *s, long double *gained)
{
    spx_watch *watch = &s->watch;
    const spx_column *column = watch->column;
    spx_corrector *corrector = &watch->solver->corrector;
    const int64_t left =
        column->max_iterations < 0 ? INT64_MAX : column->max_iterations - watch->progress.iteration;
    spx_run_outcome outcome;
    SPX_TRY(restore_residual(s));
    if (s->null_space) SPX_TRY(spx_null_space_remove(s->null_space, s->r, NULL));
    watch->pace = pace_for(s);
    watch->halt = SPX_GO_ON;
    watch->running = true;
    const sprax_status status = spx_corrector_run(
        corrector, watch->judge, (spx_run){column->request->op, left, spx_watch_iteration, watch},
        s->r, s->d, &outcome);
    watch->running = false;
    SPX_TRY(status != SPRAX_OK ? status : watch->status);
    if (watch->halt == SPX_GO_ON)
        watch->halt = outcome.iterations < left ? SPX_BROKE_DOWN : SPX_LIMIT;

    spx_verdict verdict;
    if (!s->x_is_zero) SPX_TRY(sprax_vector_add(1, column->x, 1, s->d));
    if (s->null_space) SPX_TRY(spx_null_space_remove(s->null_space, s->d, NULL));
    SPX_TRY(judge(s, s->d, &verdict));
    *gained = verdict.merit / watch->verdict.merit;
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
static void run_out_of_routes(solve *s, sprax_reason reason)
{
    s->reason = reason;
    s->done = !s->routes_passed;
    if (s->routes_passed) spx_solver_rewind(s->watch.solver);
    s->routes_passed = false;
}

static sprax_status project(solve *s, const spx_null_space *space, long double *removed)
{
    const spx_column *column = s->watch.column;
    s->null_space = space;
    if (!s->b) SPX_TRY(sprax_vector_clone(column->b, &s->b));
    SPX_TRY(spx_null_space_remove(space, s->b, removed));
    /* What is left of a b that lay in the null space is rounding, and counts as nothing. */
    const long double noise = 8 * spx_type_epsilon(s->r->type) * *removed;
    return spx_judge_goal(s->watch.judge, s->b, column->rtol, fmaxl(column->atol, noise),
                          &s->watch.goal);
}

/* Constants that were found null are projected out only if b's share of them rules out the
 * tolerance: the rest is then solved, for the best x. */
static sprax_status project_found(solve *s, bool *did)
{
    const spx_null_space *found = s->watch.solver->constant;
    const spx_goal *goal = &s->watch.goal;
    long double share = 0;
    if (!found || s->fixed_work) return SPRAX_OK;
    SPX_TRY(spx_null_space_share(found, goal->b, &share));
    *did = share > fmaxl(goal->target, 8 * spx_type_epsilon(s->r->type) * goal->size);
    if (!*did) return SPRAX_OK;
    s->unreachable = hypotl(s->unreachable, share);
    return project(s, found, &share);
}

/* Finding floating parts takes a pass over A, so it waits until a route has failed. If they
 * explain that, the same route goes on without them. */
static sprax_status blame_floating_parts(solve *s, bool *blamed)
{
    spx_watch *watch = &s->watch;
    sprax_solver *solver = watch->solver;
    SPX_TRY(spx_solver_seek_parts(solver));
    if (s->unreachable > 0) s->null_space = solver->constant;
    SPX_TRY(project_found(s, blamed));
    if (!*blamed) return SPRAX_OK;
    watch->verdict = spx_judge_zero(watch->judge, &watch->goal);
    s->x_is_zero = s->r_is_spent = true;
    return sprax_vector_fill(0, watch->column->x);
}

/* b has lost the declared directions, so only A x can bring them back: they are then not null for
 * the adjoint, and no route can help. */
static sprax_status blame_declaration(solve *s)
{
    enum { MARGIN = 16 };
    const spx_watch *watch = &s->watch;
    long double share = 0, size = 0;
    if (!s->null_space || s->unreachable > 0 || watch->verdict.at_rounding) return SPRAX_OK;
    SPX_TRY(restore_residual(s));
    SPX_TRY(spx_null_space_share(s->null_space, s->r, &share));
    SPX_TRY(sprax_vector_norm(watch->column->x, SPRAX_NORM_2, &size));
    const long double rounding =
        spx_type_epsilon(s->r->type) * (watch->goal.size + watch->judge->largest * size);
    s->false_null_space = !s->fixed_work && share > MARGIN * fmaxl(watch->goal.target, rounding);
    if (s->false_null_space) finish(s, SPRAX_REASON_SINGULAR);
    return SPRAX_OK;
}

static sprax_status give_up_route(solve *s)
{
    sprax_solver *solver = s->watch.solver;
    spx_corrector *corrector = &solver->corrector;
    spx_journal_last(&solver->journal)->outcome = words_for(s->watch.halt);
    if (solver->staleness.stale)
        return spx_solver_refresh(solver, "the kept preconditioner no longer serves");
    bool floats = false;
    SPX_TRY(blame_floating_parts(s, &floats));
    SPX_TRY(blame_declaration(s));
    if (floats || s->done) return SPRAX_OK;
    if (s->watch.verdict.at_rounding && !solver->singular) {
        finish(s, SPRAX_REASON_ROUNDING);
    } else if (!corrector->route.method && !s->watch.judge->least_squares) {
        spx_corrector_use_method(spx_registry_find(spx_methods(), "gmres"), corrector);
        spx_solver_note_route(solver, "the factors are too inexact for plain refinement");
    } else if (solver->route + 1 == solver->strategy.count) {
        run_out_of_routes(s, reason_for(s->watch.halt));
    } else {
        s->reason = reason_for(s->watch.halt);
        return spx_solver_next_route(solver);
    }
    return SPRAX_OK;
}

/* A criterion that was met on an estimate stands only if the true residual bears it out. */
static sprax_status weigh_criterion(solve *s)
{
    bool holds = !criterion_means_success(s);
    if (!holds) SPX_TRY(spx_watch_criterion_holds(&s->watch, &holds));
    if (holds) finish(s, SPRAX_REASON_CRITERION);
    return SPRAX_OK;
}

static sprax_status decide(solve *s, int64_t iterations, long double gained)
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

static sprax_status step(solve *s)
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
    SPX_TRY(correct(s, &gained));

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

/* A declared null space is always projected out. */
static sprax_status project_declared(solve *s, long double *removed)
{
    const spx_null_space *declared = s->watch.solver->null_space;
    if (!declared) return SPRAX_OK;
    if (declared->basis && s->watch.column->request->op == SPRAX_TRANSPOSE &&
        sprax_type_is_complex(s->r->type))
        return sprax_fail(
            SPRAX_ERROR_UNSUPPORTED,
            "with a complex null space, solve the adjoint system, not the transposed");
    return project(s, declared, removed);
}

static sprax_status begin(solve *s, long double *removed)
{
    spx_watch *watch = &s->watch;
    const spx_column *column = watch->column;
    SPX_TRY(spx_vector_like(column->b, &s->r));
    SPX_TRY(spx_vector_like(column->x, &s->d));
    sprax_vector_prefer(s->r, watch->solver->system.device);
    sprax_vector_prefer(s->d, watch->solver->system.device);
    SPX_TRY(spx_judge_goal(watch->judge, column->b, column->rtol, column->atol, &watch->goal));
    bool floats = false;
    SPX_TRY(project_declared(s, removed));
    SPX_TRY(project_found(s, &floats));

    /* A guess would carry its own null component into a minimum-norm solution. */
    const bool guess = column->request->use_guess && watch->goal.size > 0 &&
                       column->b->rows.global >= column->x->rows.global;
    watch->verdict = spx_judge_zero(watch->judge, &watch->goal);
    s->x_is_zero = s->r_is_spent = true;
    if (guess) {
        spx_verdict verdict;
        if (s->null_space) SPX_TRY(spx_null_space_remove(s->null_space, column->x, NULL));
        SPX_TRY(judge(s, column->x, &verdict));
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

/* Names the cause where it lies in the system and not in the route. */
static sprax_status diagnose(solve *s)
{
    const spx_watch *watch = &s->watch;
    const bool failed = s->reason == SPRAX_REASON_STAGNATED || s->reason == SPRAX_REASON_DIVERGED ||
                        s->reason == SPRAX_REASON_BREAKDOWN;
    bool inconsistent = false;
    if (!failed) return SPRAX_OK;
    SPX_TRY(restore_residual(s));
    SPX_TRY(spx_judge_inconsistent(watch->judge, s->r, &inconsistent));
    /* Null pivots make x so large that b's share outside the range passes for rounding. */
    const bool inflated = watch->solver->singular && !watch->judge->weights &&
                          !watch->judge->least_squares &&
                          watch->verdict.residual > gross_residual * watch->goal.size;
    if (watch->verdict.at_rounding && !inconsistent && !inflated)
        s->reason = SPRAX_REASON_ROUNDING;
    else if (inconsistent || (watch->solver->singular && !watch->judge->least_squares))
        s->reason = SPRAX_REASON_SINGULAR;
    return SPRAX_OK;
}

/* b lay partly along constants that were found null, so the system has no solution. They are the
 * whole cause only if the rest was solved. */
static void count_unreachable(const solve *s, spx_column_outcome *outcome)
{
    const bool stopped = s->reason == SPRAX_REASON_MAX_ITERATIONS ||
                         s->reason == SPRAX_REASON_CANCELLED || s->reason == SPRAX_REASON_CRITERION;
    *outcome = (spx_column_outcome){
        .reason = stopped && !outcome->converged ? s->reason : SPRAX_REASON_SINGULAR,
        .iterations = outcome->iterations,
        .residual = hypotl(outcome->residual, s->unreachable),
        .size = hypotl(outcome->size, s->unreachable),
        .removed = outcome->removed,
        .floats = outcome->converged || outcome->residual < gross_residual * s->unreachable};
}

static sprax_status run(solve *s, spx_column_outcome *outcome)
{
    spx_watch *watch = &s->watch;
    const spx_column *column = watch->column;
    SPX_TRY(begin(s, &outcome->removed));
    while (!s->done) {
        if (watch->verdict.converged)
            finish(s, SPRAX_REASON_TOLERANCE);
        else if (column->cancelled || watch->halt == SPX_CANCELLED)
            finish(s, SPRAX_REASON_CANCELLED);
        else if (watch->progress.iteration == column->max_iterations)
            finish(s, SPRAX_REASON_MAX_ITERATIONS);
        else
            SPX_TRY(step(s));
    }
    SPX_TRY(diagnose(s));

    outcome->reason = s->reason;
    outcome->converged = s->reason == SPRAX_REASON_TOLERANCE ||
                         (s->reason == SPRAX_REASON_CRITERION && criterion_means_success(s));
    outcome->iterations = watch->progress.iteration;
    outcome->residual = watch->verdict.residual;
    outcome->size = watch->goal.size;
    outcome->hidden_rows = !outcome->converged && watch->verdict.residual <= watch->goal.target;
    outcome->false_null_space = s->false_null_space;
    if (s->unreachable > 0) count_unreachable(s, outcome);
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
    solve s = {.watch = {.solver = solver, .column = column, .judge = judge},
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
