/* Telling the caller how a solve ended, and what to do about it. */
#include "base/options.h"
#include "base/scalar.h"
#include "solve/driver/solver.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

const char *sprax_reason_name(sprax_reason reason)
{
    static const char *const names[] = {"tolerance", "criterion", "max_iterations",
                                        "breakdown", "diverged",  "stagnated",
                                        "rounding",  "singular",  "cancelled"};
    return (unsigned)reason <= SPRAX_REASON_CANCELLED ? names[reason] : "unknown";
}

static const char *another_route(const sprax_solver *solver)
{
    const spx_given *system = &solver->system;
    if (!system->survey.has_entries) return "Give a preconditioner, or the matrix's entries";
    if (!solver->strategy.automatic || !spx_option_is(system->options, SPX_OPTION_METHOD, "auto"))
        return "Leave the method and the preconditioner to be chosen";
    if (spx_option_is(system->options, SPX_OPTION_DIRECT, "off"))
        return "Allow a factorisation (direct=on), or raise rtol";
    return "Check that the system is well posed, or raise rtol; the explanation lists each route "
           "that was tried";
}

static void explain_singular(const sprax_solver *solver, const spx_column_outcome *outcome,
                             char *text, size_t size)
{
    static const char cause[] = "the matrix is singular and b is not in its range";
    if (outcome->false_null_space)
        spx_format(text, size,
                   "the declared null space is not null for both A and its adjoint. Solve without "
                   "it, or declare the right one");
    else if (!outcome->floats)
        spx_format(text, size, "%s. Check for missing constraints, or declare the %snull space",
                   cause, solver->null_space ? "whole " : "");
    else if (solver->constant->dimension == 1 && spx_survey_floats(&solver->system.survey))
        spx_format(text, size,
                   "%s. Its rows sum to zero but b does not: to solve for b less its mean, set "
                   "null_space=constant",
                   cause);
    else
        spx_format(text, size,
                   "%s. In %" PRId64 " disconnected part%s its rows sum to zero but b does not: "
                   "fix a value in each, or set null_space=piecewise",
                   cause, solver->constant->dimension, solver->constant->dimension > 1 ? "s" : "");
}

/* x is at least about |b| / |A|. */
static bool x_is_out_of_range(const sprax_solver *solver, const spx_column_outcome *outcome)
{
    const spx_survey *survey = &solver->system.survey;
    const sprax_type type = sprax_type_real(solver->system.a->type);
    if (!survey->square || survey->tally.largest == 0 || spx_type_is_long(type)) return false;
    const long double least = type == SPRAX_FLOAT ? FLT_MIN : DBL_MIN;
    return outcome->size * least > survey->tally.largest ||
           outcome->size < least * survey->tally.smallest;
}

/* Causes that any method's own failure would hide. Returns whether there is one. */
static bool explain_misfit(const sprax_solver *solver, const spx_column_outcome *outcome,
                           char *text, size_t size)
{
    const spx_survey *survey = &solver->system.survey;
    const spx_route *route = &solver->corrector.route;
    const bool needs_symmetry = !spx_option_is(solver->system.options, SPX_OPTION_METHOD, "auto") &&
                                route->method && route->method->hermitian;
    if (x_is_out_of_range(solver, outcome))
        spx_format(text, size, "x is beyond the range of %s. Rescale A or b, or use a wider type",
                   sprax_type_name(sprax_type_real(solver->system.a->type)));
    else if (needs_symmetry && survey->has_entries && !survey->mirror.hermitian)
        spx_format(text, size,
                   "%s needs a symmetric or Hermitian matrix, and this is not one. Use gmres, or "
                   "leave the method to be chosen",
                   route->method->name);
    else if (needs_symmetry && !spx_keeps_symmetry(route->preconditioner))
        spx_format(text, size,
                   "%s needs a symmetric preconditioner, and %s is not one. Use ic, ssor or amg, "
                   "or the method gmres",
                   route->method->name, route->preconditioner->name);
    else if (!survey->has_entries && outcome->reason == SPRAX_REASON_BREAKDOWN &&
             outcome->iterations == 0)
        spx_format(text, size,
                   "the first step broke down. Check that the operator and any preconditioner "
                   "return finite values that are not all zero");
    else
        return false;
    return true;
}

/* The cause and the next step. */
static void explain_failure(const sprax_solver *solver, const spx_column_outcome *outcome,
                            char *text, size_t size)
{
    const spx_journal *journal = &solver->journal;
    const spx_attempt *last = journal->count ? &journal->attempt[journal->count - 1] : NULL;
    const bool never_ran = last && last->iterations == 0 && !solver->corrector.ready;
    switch (outcome->reason) {
    case SPRAX_REASON_MAX_ITERATIONS:
        spx_format(text, size,
                   "the limit on iterations was reached. Raise max_iterations, or go on from this "
                   "x as the guess");
        break;
    case SPRAX_REASON_ROUNDING:
        spx_format(text, size,
                   "the tolerance is below what %s precision can reach for this system%s. Raise "
                   "rtol, or use a wider type",
                   sprax_type_name(sprax_type_real(solver->system.a->type)),
                   10 * outcome->residual > outcome->size ? ", which may be singular" : "");
        break;
    case SPRAX_REASON_SINGULAR:
        explain_singular(solver, outcome, text, size);
        break;
    case SPRAX_REASON_CANCELLED:
        spx_format(text, size, "the monitor cancelled the solve");
        break;
    default:
        if (explain_misfit(solver, outcome, text, size)) break;
        if (never_ran)
            spx_format(text, size, "%s %s: %s. %s", last->preconditioner, last->outcome,
                       last->detail, another_route(solver));
        else
            spx_format(text, size, "%s %s. %s", last ? last->method : "the method",
                       last && last->outcome ? last->outcome : "stagnated", another_route(solver));
    }
}

static void copy_name(char to[SPRAX_NAME_SIZE], const char *name)
{
    const size_t length = strnlen(name, SPRAX_NAME_SIZE - 1);
    memcpy(to, name, length);
    to[length] = '\0';
}

static void name_route(const sprax_solver *solver, sprax_result *result)
{
    const spx_attempt *used = NULL;
    for (int i = 0; i < solver->journal.count; i++)
        if (!used || solver->journal.attempt[i].iterations > 0) used = &solver->journal.attempt[i];
    const sprax_matrix *working = solver->corrector.working.a;
    copy_name(result->method, used ? used->method : "none");
    copy_name(result->preconditioner, used ? used->preconditioner : "none");
    copy_name(result->format, sprax_matrix_format(working ? working : solver->system.a));
    const bool direct = used && strcmp(used->method, "direct") == 0;
    copy_name(result->device, sprax_context_name(direct ? NULL : solver->system.device));
    result->ranks = solver->system.a->rows.comm->size;
}

void spx_result_describe(const sprax_solver *solver, const spx_column *column,
                         const spx_column_outcome *outcome, sprax_result *result)
{
    char cause[sizeof result->message] = "";
    name_route(solver, result);
    if (outcome->reason == SPRAX_REASON_CRITERION) {
        char tests[sizeof cause / 2];
        spx_criterion_verdict(column->criterion, tests, sizeof tests);
        spx_format(cause, sizeof cause, "the criterion %s was met", tests);
    } else if (!outcome->converged) {
        explain_failure(solver, outcome, cause, sizeof cause);
    }
    result->converged = outcome->converged;
    result->reason = outcome->reason;
    if (!cause[0])
        copy_name(result->message, "the true residual meets the tolerance");
    else
        spx_format(result->message, sizeof result->message, "%s%s",
                   outcome->hidden_rows ? "rows of small scale are still unsolved: " : "", cause);
}
