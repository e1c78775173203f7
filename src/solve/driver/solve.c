/* A solve as the caller sees it: checking its arguments, and taking its columns in turn. */
#include "base/clock.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "comm/alike.h"
#include "solve/driver/solver.h"

#include <math.h>

static const sprax_options *prevailing(const sprax_solver *solver, const sprax_request *request,
                                       spx_option id)
{
    return spx_options_prevailing(request->options, solver->system.options, id);
}

/* What holds for every column. A criterion replaces the tolerances. */
static sprax_status take_limits(const sprax_solver *solver, spx_column *column)
{
    const sprax_request *request = column->request;
    const bool single = sprax_type_real(solver->system.a->type) == SPRAX_FLOAT;
    const char *stop =
        spx_option_text(prevailing(solver, request, SPX_OPTION_STOP), SPX_OPTION_STOP);
    column->max_iterations = spx_option_integer(
        prevailing(solver, request, SPX_OPTION_MAX_ITERATIONS), SPX_OPTION_MAX_ITERATIONS, -1);
    if (*stop) return spx_criterion_parse(stop, &column->criterion);
    column->rtol = spx_option_number(prevailing(solver, request, SPX_OPTION_RTOL), SPX_OPTION_RTOL);
    column->atol = spx_option_number(prevailing(solver, request, SPX_OPTION_ATOL), SPX_OPTION_ATOL);
    if (isnan(column->rtol)) column->rtol = single ? 1e-5 : 1e-8;
    return SPRAX_OK;
}

static sprax_status compare_requests(const sprax_solver *solver, spx_column *column)
{
    static const char what[] = "the limits or the request, and so ask for different solves";
    const sprax_request *request = column->request;
    const sprax_comm *comm = solver->system.a->rows.comm;
    const char *stop =
        spx_option_text(prevailing(solver, request, SPX_OPTION_STOP), SPX_OPTION_STOP);
    char numbers[160];
    column->monitored = request->monitor != NULL;
    if (comm->size == 1) return SPRAX_OK;
    spx_format(numbers, sizeof numbers, "%d %d %d %lld %lld %a %La", (int)request->op,
               request->use_guess, (int)column->b->type, (long long)column->b->columns,
               (long long)column->max_iterations, column->rtol, column->atol);
    SPX_TRY(spx_ranks_check_text(comm, numbers, what));
    SPX_TRY(spx_ranks_check_text(comm, stop, what));
    return spx_comm_any(comm, &column->monitored);
}

/* Each part gets its share of the whole's target. Where rows differ widely in scale, one part's
 * large rows would so excuse all of the other, and each is measured against itself instead. */
static sprax_status share_tolerance(sprax_solver *solver, const spx_column *whole, spx_column *part)
{
    const spx_judge *judge = NULL;
    long double size = 0;
    SPX_TRY(spx_solver_judge(solver, whole->request->op, &judge));
    SPX_TRY(sprax_vector_norm(whole->b, SPRAX_NORM_2, &size));
    const bool shared = !judge->least_squares && !solver->null_space;
    if (judge->weights && size > 0) {
        part->rtol = (double)fmaxl(whole->rtol, fminl(whole->atol / size, 1));
        part->atol = 0;
    } else {
        part->rtol = whole->rtol / sqrt(2);
        part->atol = fmaxl(whole->atol, shared ? whole->rtol * size : 0) / sqrtl(2);
    }
    return SPRAX_OK;
}

/* A real matrix solves a complex column's parts apart. */
static sprax_status solve_parts(sprax_solver *solver, const spx_column *whole, sprax_vector *b,
                                sprax_vector *x, spx_column_outcome *outcome)
{
    spx_column part = *whole;
    SPX_TRY(spx_vector_split(whole->b, b));
    SPX_TRY(whole->request->use_guess ? spx_vector_split(whole->x, x) : sprax_vector_fill(0, x));
    SPX_TRY(share_tolerance(solver, whole, &part));
    part.parts = x;
    *outcome = (spx_column_outcome){.converged = true};
    for (int half = 0; half < 2; half++) {
        sprax_vector b_part = spx_vector_columns(b, half, 1),
                     x_part = spx_vector_columns(x, half, 1);
        spx_column_outcome own;
        part.b = &b_part;
        part.x = &x_part;
        SPX_TRY(spx_solve_column(solver, &part, &own));
        own.iterations = spx_max(own.iterations, outcome->iterations);
        own.residual = hypotl(own.residual, outcome->residual);
        own.size = hypotl(own.size, outcome->size);
        own.removed = hypotl(own.removed, outcome->removed);
        if (!outcome->converged) {
            own.converged = false;
            own.reason = outcome->reason;
            own.hidden_rows = outcome->hidden_rows;
        }
        part.cancelled = own.cancelled;
        *outcome = own;
    }
    return spx_vector_join(x, whole->x);
}

static sprax_status solve_any_type(sprax_solver *solver, const spx_column *column,
                                   spx_column_outcome *outcome)
{
    const sprax_type type = solver->system.a->type;
    if (column->b->type == type) return spx_solve_column(solver, column, outcome);
    sprax_vector *b = NULL, *x = NULL;
    sprax_status status = spx_vector_allocate(type, column->b->rows, 2, &b);
    if (status == SPRAX_OK) status = spx_vector_allocate(type, column->x->rows, 2, &x);
    if (status == SPRAX_OK) status = solve_parts(solver, column, b, x, outcome);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return status;
}

static void account_for(sprax_solver *solver, const spx_column *column,
                        const spx_column_outcome *outcome, sprax_result *result)
{
    spx_journal *journal = &solver->journal;
    const long double whole = hypotl(outcome->size, outcome->removed);
    result->iterations = spx_max(result->iterations, outcome->iterations);
    result->factorised |= solver->factorised;
    if (outcome->size > 0)
        result->residual = fmax(result->residual, (double)(outcome->residual / outcome->size));
    if (whole > 0) result->projected = fmax(result->projected, (double)(outcome->removed / whole));
    if (journal->count > 0 && solver->corrector.ready && outcome->iterations > 0) {
        spx_attempt *last = spx_journal_last(journal);
        if (outcome->converged || !last->outcome)
            last->outcome = outcome->converged ? "converged" : "stopped";
    }
    if (result->converged) spx_result_describe(solver, column, outcome, result);
}

/* A right-hand side that no route could solve says nothing against the first routes for the next.
 */
static void recover_from(sprax_solver *solver, const spx_column_outcome *outcome)
{
    const bool exhausted = !solver->corrector.ready || solver->route > 0;
    if (outcome->converged || outcome->reason == SPRAX_REASON_MAX_ITERATIONS ||
        outcome->reason == SPRAX_REASON_CANCELLED || outcome->reason == SPRAX_REASON_ROUNDING ||
        outcome->reason == SPRAX_REASON_CRITERION || !exhausted)
        return;
    spx_solver_rewind(solver);
}

static sprax_status solve_one(sprax_solver *solver, spx_column *column, int64_t earlier_iterations,
                              sprax_result *result)
{
    spx_column_outcome outcome;
    SPX_TRY(solve_any_type(solver, column, &outcome));
    column->cancelled = outcome.cancelled;
    outcome.iterations += earlier_iterations;
    account_for(solver, column, &outcome, result);
    recover_from(solver, &outcome);
    return SPRAX_OK;
}

/* Columns [first, first + count): together if there are several, and then each is judged, and if
 * need be finished, on its own. */
static sprax_status solve_batch(sprax_solver *solver, spx_column *all, int64_t first, int64_t count,
                                sprax_result *result)
{
    spx_column column = *all;
    sprax_vector b = spx_vector_columns(column.b, first, count);
    sprax_vector x = spx_vector_columns(column.x, first, count);
    sprax_request request = *column.request;
    int64_t iterations = 0;
    column.b = &b;
    column.x = &x;
    column.request = &request;
    if (count > 1) SPX_TRY(spx_solve_together(solver, &column, result->iterations, &iterations));
    column.from_batch = count > 1;
    request.use_guess |= column.from_batch;
    for (int64_t j = 0; j < count; j++) {
        sprax_vector b_column = spx_vector_columns(&b, j, 1),
                     x_column = spx_vector_columns(&x, j, 1);
        column.b = &b_column;
        column.x = &x_column;
        column.index = first + j;
        SPX_TRY(solve_one(solver, &column, iterations, result));
    }
    all->cancelled = column.cancelled;
    return SPRAX_OK;
}

/* The first column goes alone, and settles the route for the others. */
static sprax_status solve_columns(sprax_solver *solver, spx_column *all, sprax_result *result)
{
    const sprax_request *request = all->request;
    SPX_TRY(spx_matrix_check_operands(solver->system.a, request->op, all->x, "x", all->b, "b"));
    SPX_TRY(spx_vector_check_finite(all->b, "b"));
    if (request->use_guess) SPX_TRY(spx_vector_check_finite(all->x, "the guess"));
    SPX_TRY(take_limits(solver, all));
    SPX_TRY(compare_requests(solver, all));
    SPX_TRY(spx_solver_catch_up(solver));

    if (all->b->columns == 0)
        spx_result_describe(solver, all, &(spx_column_outcome){.converged = true}, result);
    result->converged = true;
    for (int64_t first = 0, count = 1; first < all->b->columns; first += count) {
        const bool proven = result->converged && result->iterations > 0;
        count = proven ? spx_together_width(solver, all, all->b->columns - first) : 1;
        SPX_TRY(spx_comm_reduce_integers(all->b->rows.comm, SPRAX_MAX, 1, &count));
        SPX_TRY(solve_batch(solver, all, first, count, result));
    }
    /* The fullest rank's format, device and time stand for all. */
    const spx_extent rows = solver->system.a->rows;
    result->seconds = spx_seconds() - all->begun;
    return spx_comm_broadcast(rows.comm, spx_fullest_rank(rows), sizeof *result, result);
}

sprax_status sprax_solver_solve(sprax_solver *solver, const sprax_vector *b,
                                const sprax_request *request, sprax_vector *x, sprax_result *result)
{
    static const sprax_request plain = {0};
    if (result) *result = (sprax_result){0};
    spx_column column = {
        .b = b, .x = x, .request = request ? request : &plain, .begun = spx_seconds()};
    spx_solver_call call;
    SPX_TRY(spx_solver_enter(solver, &call));
    const sprax_status status = spx_solver_leave(
        solver, &call, result ? solve_columns(solver, &column, result) : spx_fail_null("result"));
    spx_criterion_destroy(&column.criterion);
    if (result && status != SPRAX_OK)
        *result = (sprax_result){.reason = SPRAX_REASON_BREAKDOWN,
                                 .seconds = spx_seconds() - column.begun};
    return status;
}

sprax_status sprax_solve(const sprax_matrix *a, const sprax_vector *b, const sprax_options *options,
                         sprax_vector *x, sprax_result *result)
{
    sprax_solver *solver = NULL;
    if (result) *result = (sprax_result){.reason = SPRAX_REASON_BREAKDOWN};
    sprax_status status = sprax_solver_create(a, options, &solver);
    if (status == SPRAX_OK) status = sprax_solver_solve(solver, b, NULL, x, result);
    sprax_solver_destroy(&solver);
    return status;
}
