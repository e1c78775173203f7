#include "solve/driver/watch.h"
#include "base/clock.h"
#include "base/status.h"

#include <math.h>

static sprax_status current_iterate(const spx_watch *watch, sprax_vector *x)
{
    if (!watch->running) return sprax_vector_assign(1, watch->column->x, x);
    SPX_TRY(spx_corrector_current(&watch->solver->corrector, x));
    return sprax_vector_add(1, watch->column->x, 1, x);
}

static sprax_status copy_solution(const spx_watch *watch, sprax_vector *x)
{
    const spx_column *column = watch->column;
    sprax_vector model = *column->x, *parts = NULL;
    if (column->parts) model.type = sprax_type_complex(model.type);
    SPX_TRY(spx_vectors_agree(&model, x));
    if (!column->parts) return current_iterate(watch, x);

    SPX_TRY(sprax_vector_clone(column->parts, &parts));
    sprax_vector part = spx_vector_columns(parts, column->x->first != column->parts->first, 1);
    sprax_status status = current_iterate(watch, &part);
    if (status == SPRAX_OK) status = spx_vector_join(parts, x);
    sprax_vector_destroy(&parts);
    return status;
}

/* Among ranks a failure here leaves the others within a collective call, so it ends the solve. */
static sprax_status give_solution(const sprax_progress *progress, sprax_vector *x)
{
    spx_watch *watch = (spx_watch *)progress;
    const sprax_status status = copy_solution(watch, x);
    if (status != SPRAX_OK && watch->solver->system.survey.shared) watch->status = status;
    return status;
}

double spx_watch_residual(const spx_watch *watch)
{
    return watch->goal.size > 0 ? (double)(watch->verdict.residual / watch->goal.size) : 0;
}

void spx_watch_begin(spx_watch *watch)
{
    const spx_goal *goal = &watch->goal;
    watch->progress =
        (sprax_progress){.column = watch->column->index,
                         .target = goal->size > 0 ? (double)(goal->target / goal->size) : 0,
                         .solution = give_solution};
    watch->solver->journal.history_count = 0;
    watch->status = spx_journal_record(&watch->solver->journal, spx_watch_residual(watch));
}

/* No method estimates the 1- or max-norm, so those take a product of their own. */
static sprax_status other_norms(const spx_watch *watch, spx_criterion_state *state)
{
    const spx_criterion *criterion = watch->column->criterion;
    const spx_judge *judge = watch->judge;
    if (!spx_criterion_needs(criterion, SPRAX_NORM_1) &&
        !spx_criterion_needs(criterion, SPRAX_NORM_MAX))
        return SPRAX_OK;
    SPX_TRY(current_iterate(watch, judge->gradient));
    SPX_TRY(spx_matrix_residual(judge->a, judge->op, judge->gradient, watch->goal.b, judge->spare,
                                NULL));
    SPX_TRY(sprax_vector_norm(judge->spare, SPRAX_NORM_1, &state->residual[SPRAX_NORM_1]));
    return sprax_vector_norm(judge->spare, SPRAX_NORM_MAX, &state->residual[SPRAX_NORM_MAX]);
}

static sprax_status ask_criterion(const spx_watch *watch, long double residual, bool *met)
{
    long double seconds = spx_seconds() - watch->column->begun;
    if (spx_criterion_is_timed(watch->column->criterion))
        SPX_TRY(spx_comm_reduce(watch->judge->a->rows.comm, SPRAX_MAX, 1, &seconds));
    spx_criterion_state state = {
        watch->progress.iteration, (double)seconds, {[SPRAX_NORM_2] = residual}};
    SPX_TRY(other_norms(watch, &state));
    if (watch->column->parts) { /* the other part may add as much again */
        state.residual[SPRAX_NORM_1] *= 2;
        state.residual[SPRAX_NORM_2] *= sqrtl(2);
        state.residual[SPRAX_NORM_MAX] *= sqrtl(2);
    }
    *met = spx_criterion_met(watch->column->criterion, &state);
    return SPRAX_OK;
}

sprax_status spx_watch_criterion_holds(spx_watch *watch, bool *holds)
{
    return ask_criterion(watch, watch->verdict.residual, holds);
}

static sprax_status observe(spx_watch *watch, double estimate)
{
    const sprax_request *request = watch->column->request;
    const spx_attempt *attempt = spx_journal_last(&watch->solver->journal);
    sprax_progress *progress = &watch->progress;
    progress->iteration++;
    progress->residual = estimate * spx_watch_residual(watch);
    SPX_TRY(spx_journal_record(&watch->solver->journal, progress->residual));
    SPX_TRY(spx_poll_interrupt());

    bool met = false;
    if (watch->column->criterion)
        SPX_TRY(ask_criterion(watch, estimate * watch->verdict.residual, &met));
    if (met) watch->halt = SPX_CRITERION;
    if (!watch->column->monitored) return SPRAX_OK;
    progress->seconds = spx_seconds() - watch->column->begun;
    progress->method = attempt->method;
    progress->preconditioner = attempt->preconditioner;
    bool cancelled = request->monitor && !request->monitor(request->monitor_data, progress);
    SPX_TRY(watch->status);
    SPX_TRY(spx_comm_any(watch->judge->a->rows.comm, &cancelled));
    if (cancelled) watch->halt = SPX_CANCELLED;
    return SPRAX_OK;
}

bool spx_watch_iteration(void *data, double estimate)
{
    spx_watch *watch = data;
    watch->halt = spx_pace_step(&watch->pace, estimate);
    watch->status = observe(watch, estimate);
    spx_iteration_abort_on(watch->solver->corrector.iteration, watch->status);
    return watch->status == SPRAX_OK && watch->halt == SPX_GO_ON;
}

void spx_watch_refinement(spx_watch *watch)
{
    watch->halt = SPX_REACHED;
    watch->status = observe(watch, 1);
}
