/* Template-based modelling (Jeannot 2007). His slides keep every run and solve afresh. Here each
 * run is rotated into a triangle, which has the same gradients and so the same non-negative
 * solution. */
#include "tune/template/template.h"

#include "base/memory.h"
#include "base/status.h"
#include "tune/fit.h"

#include <math.h>
#include <string.h>

/* Sums of squares of such numbers, and of their ratios, neither overflow nor vanish. */
static const double LARGEST = 1e60;

sprax_status sprax_fit_create(const char *terms, sprax_fit_measure measure, sprax_fit **fit)
{
    if (!fit) return spx_fail_null("fit");
    *fit = NULL;
    if (!terms) return spx_fail_null("terms");
    if (measure != SPRAX_ABSOLUTE_ERROR && measure != SPRAX_RELATIVE_ERROR)
        return sprax_fail(SPRAX_ERROR_INPUT, "%d is not a sprax_fit_measure", (int)measure);
    *fit = spx_alloc_zeroed(1, sizeof **fit);
    if (!*fit) return SPRAX_ERROR_MEMORY;
    (*fit)->measure = measure;
    const sprax_status status = spx_formulas_parse(terms, &(*fit)->terms);
    if (status == SPRAX_OK) return status;
    sprax_fit_destroy(fit);
    return spx_fail_within(status, "the terms");
}

void sprax_fit_destroy(sprax_fit **fit)
{
    if (!fit || !*fit) return;
    spx_formulas_free(&(*fit)->terms);
    spx_free((*fit)->history);
    spx_free(*fit);
    *fit = NULL;
}

const char *sprax_fit_term(const sprax_fit *fit, int index)
{
    return fit && index >= 0 && index < fit->terms.count ? fit->terms.text[index] : NULL;
}

const char *sprax_fit_variable(const sprax_fit *fit, int index)
{
    return fit && index >= 0 && index < fit->terms.variables ? fit->terms.variable[index] : NULL;
}

static sprax_status evaluate(const sprax_fit *fit, const double *values, double *row)
{
    if (!values && fit->terms.variables) return spx_fail_null("values");
    spx_formulas_evaluate(&fit->terms, values, row);
    for (int t = 0; t < fit->terms.count; t++)
        if (!(fabs(row[t]) <= LARGEST))
            return sprax_fail(SPRAX_ERROR_INPUT, "the term %s is %s here", fit->terms.text[t],
                              isnan(row[t]) ? "undefined" : "infinite or beyond 1e60");
    return SPRAX_OK;
}

/* Givens rotations. */
static void absorb(spx_fit_state *state, int n, double *row, double seconds)
{
    for (int64_t k = 0; k < n; k++) {
        if (row[k] == 0) continue;
        double *upper = state->r + k * n;
        const double length = hypot(upper[k], row[k]), c = upper[k] / length, s = row[k] / length;
        for (int64_t j = k; j <= n; j++) {
            double *kept = j < n ? &upper[j] : &state->qb[k], *left = j < n ? &row[j] : &seconds;
            const double rotated = c * *kept + s * *left;
            *left = c * *left - s * *kept;
            *kept = rotated;
        }
    }
    state->rest += seconds * seconds;
    state->runs++;
}

static sprax_status record(sprax_fit *fit, const double *values, double seconds, double forecast)
{
    const int width = SPX_RUN_VALUES + fit->terms.variables;
    if (fit->now.runs == fit->room) {
        double *grown = spx_resize(fit->history, (2 * fit->room + 16) * width, sizeof *grown);
        if (!grown) return SPRAX_ERROR_MEMORY;
        fit->history = grown;
        fit->room = 2 * fit->room + 16;
    }
    double *run = fit->history + fit->now.runs * width;
    run[SPX_RUN_SECONDS] = seconds;
    run[SPX_RUN_FORECAST] = fit->now.runs ? forecast : NAN;
    for (int v = 0; values && v < fit->terms.variables; v++) run[SPX_RUN_VALUES + v] = values[v];
    return SPRAX_OK;
}

static void copy_state(const spx_fit_state *from, int n, spx_fit_state *to)
{
    to->runs = from->runs;
    to->rest = from->rest;
    memcpy(to->r, from->r, (size_t)n * (size_t)n * sizeof *to->r);
    memcpy(to->qb, from->qb, sizeof to->qb);
    memcpy(to->coefficient, from->coefficient, sizeof to->coefficient);
}

sprax_status sprax_fit_add(sprax_fit *fit, const double *values, double seconds)
{
    if (!fit) return spx_fail_null("fit");
    const bool relative = fit->measure == SPRAX_RELATIVE_ERROR;
    if (!(seconds >= (relative ? 1 / LARGEST : 0) && seconds <= LARGEST))
        return sprax_fail(SPRAX_ERROR_INPUT, "a time of %g is impossible%s", seconds,
                          relative ? " in a fit of relative errors" : "");
    const int n = fit->terms.count;
    spx_fit_state *now = &fit->now;
    double row[SPX_MAX_FORMULAS];
    SPX_TRY(evaluate(fit, values, row));
    SPX_TRY(record(fit, values, seconds, spx_fit_value(n, row, now->coefficient)));

    copy_state(now, n, &fit->before);
    for (int t = 0; relative && t < n; t++) row[t] /= seconds;
    absorb(now, n, row, relative ? 1 : seconds);
    const sprax_status status = spx_fit_nonnegative(n, n, now->r, now->qb, now->coefficient);
    if (status != SPRAX_OK) copy_state(&fit->before, n, now);
    return status;
}

/* Of one run about the model, or NaN where no run is to spare. */
static double run_variance(const sprax_fit *fit)
{
    const spx_fit_state *now = &fit->now;
    const int n = fit->terms.count;
    double squares = now->rest;
    int64_t spare = now->runs;
    for (int64_t k = 0; k < n; k++) {
        const double miss = now->qb[k] - spx_fit_value(n, now->r + k * n, now->coefficient);
        squares += miss * miss;
        spare -= now->coefficient[k] > 0;
    }
    return spare > 0 ? squares / (double)spare : NAN;
}

static sprax_status estimate(const sprax_fit *fit, const double *row, bool of_run,
                             sprax_estimate *e)
{
    const spx_fit_state *now = &fit->now;
    const int n = fit->terms.count;
    if (!now->runs) return sprax_fail(SPRAX_ERROR_INPUT, "the fit has no runs");
    double leverage = 0;
    SPX_TRY(spx_fit_leverage(n, n, now->r, now->coefficient, row, &leverage));
    e->value = spx_fit_value(n, row, now->coefficient);
    const double own = fit->measure == SPRAX_RELATIVE_ERROR ? e->value * e->value : 1;
    e->error = sqrt(run_variance(fit) * (leverage + (of_run ? own : 0)));
    return spx_fit_determines(n, n, now->r, row, &e->determined);
}

sprax_status sprax_fit_coefficient(const sprax_fit *fit, int term, sprax_estimate *coefficient)
{
    if (!fit || !coefficient) return spx_fail_null(fit ? "coefficient" : "fit");
    if (!sprax_fit_term(fit, term))
        return sprax_fail(SPRAX_ERROR_INPUT, "the fit has no term %d", term);
    double row[SPX_MAX_FORMULAS] = {0};
    row[term] = 1;
    SPX_TRY(estimate(fit, row, false, coefficient));
    if (coefficient->value == 0) coefficient->error = NAN; /* held at its bound */
    return SPRAX_OK;
}

sprax_status sprax_fit_predict(const sprax_fit *fit, const double *values, sprax_estimate *seconds)
{
    if (!fit || !seconds) return spx_fail_null(fit ? "seconds" : "fit");
    double row[SPX_MAX_FORMULAS];
    SPX_TRY(evaluate(fit, values, row));
    return estimate(fit, row, true, seconds);
}
