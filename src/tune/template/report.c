/* A fit in words or as JSON. */
#include "base/json.h"
#include "base/status.h"
#include "tune/fit.h"
#include "tune/template/template.h"

#include <math.h>

/* Relative errors; NaN where there is none. Runs of no time have none. */
typedef struct {
    double mean, worst, forecast_mean;
} misses;

static const double *run_at(const sprax_fit *fit, int64_t run)
{
    return fit->history + run * (SPX_RUN_VALUES + fit->terms.variables);
}

static double fitted(const sprax_fit *fit, const double *run)
{
    double row[SPX_MAX_FORMULAS];
    spx_formulas_evaluate(&fit->terms, run + SPX_RUN_VALUES, row);
    return spx_fit_value(fit->terms.count, row, fit->now.coefficient);
}

static misses find_misses(const sprax_fit *fit)
{
    double sum = 0, forecast_sum = 0, worst = NAN, count = 0, forecasts = 0;
    for (int64_t k = 0; k < fit->now.runs; k++) {
        const double *run = run_at(fit, k), seconds = run[SPX_RUN_SECONDS];
        if (seconds == 0) continue;
        const double miss = fabs(fitted(fit, run) / seconds - 1);
        sum += miss, count++;
        worst = fmax(worst, miss);
        if (k > 0) forecast_sum += fabs(run[SPX_RUN_FORECAST] / seconds - 1), forecasts++;
    }
    return (misses){count ? sum / count : NAN, worst, forecasts ? forecast_sum / forecasts : NAN};
}

static void add_estimate(spx_text *text, sprax_estimate e)
{
    spx_text_add(text, "%.6g", e.value);
    if (isfinite(e.error)) spx_text_add(text, " +- %.2g", e.error);
    spx_text_add(text, "%s\n", e.determined ? "" : "  (the runs do not determine it)");
}

static void as_text(const sprax_fit *fit, const sprax_estimate *coefficient, bool history,
                    spx_text *text)
{
    spx_text_add(text, "%-16s coefficient\n", "term");
    for (int t = 0; t < fit->terms.count; t++) {
        spx_text_add(text, "%-16s ", fit->terms.text[t]);
        add_estimate(text, coefficient[t]);
    }
    if (history) spx_text_add(text, "\nrun       measured       fitted  from earlier runs\n");
    for (int64_t k = 0; history && k < fit->now.runs; k++) {
        const double *run = run_at(fit, k);
        spx_text_add(text, "%-5lld %12.5g %12.5g", (long long)k + 1, run[SPX_RUN_SECONDS],
                     fitted(fit, run));
        if (k > 0) spx_text_add(text, " %12.5g", run[SPX_RUN_FORECAST]);
        spx_text_add(text, "\n");
    }
    const misses miss = find_misses(fit);
    spx_text_add(text, "\n%lld run%s", (long long)fit->now.runs, fit->now.runs == 1 ? "" : "s");
    if (isfinite(miss.mean))
        spx_text_add(text, ", fitted within %.1f%% on average and %.1f%% at worst", 100 * miss.mean,
                     100 * miss.worst);
    spx_text_add(text, ".\n");
    if (isfinite(miss.forecast_mean))
        spx_text_add(text, "Each was predicted from those before it within %.1f%% on average.\n",
                     100 * miss.forecast_mean);
}

/* It leaves the object open. */
static void as_json(const sprax_fit *fit, const sprax_estimate *coefficient, bool history,
                    spx_text *json)
{
    const misses miss = find_misses(fit);
    spx_json_open(json, NULL, '{');
    spx_json_integer(json, "runs", fit->now.runs);
    spx_json_open(json, "terms", '[');
    for (int t = 0; t < fit->terms.count; t++) {
        spx_json_open(json, NULL, '{');
        spx_json_string(json, "term", fit->terms.text[t]);
        spx_json_number(json, "coefficient", coefficient[t].value);
        spx_json_number(json, "error", coefficient[t].error);
        spx_json_bool(json, "determined", coefficient[t].determined);
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
    spx_json_number(json, "mean_relative_error", miss.mean);
    spx_json_number(json, "worst_relative_error", miss.worst);
    spx_json_number(json, "mean_forecast_error", miss.forecast_mean);
    if (!history) return;
    spx_json_open(json, "history", '[');
    for (int64_t k = 0; k < fit->now.runs; k++) {
        const double *run = run_at(fit, k);
        spx_json_open(json, NULL, '{');
        spx_json_number(json, "measured", run[SPX_RUN_SECONDS]);
        spx_json_number(json, "fitted", fitted(fit, run));
        spx_json_number(json, "forecast", run[SPX_RUN_FORECAST]);
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
}

sprax_status sprax_fit_report(const sprax_fit *fit, const char *point, bool history,
                              sprax_rendering how, char **text)
{
    if (!text) return spx_fail_null("text");
    *text = NULL;
    if (!fit) return spx_fail_null("fit");
    sprax_estimate coefficient[SPX_MAX_FORMULAS], prediction = {NAN, NAN, false};
    for (int t = 0; t < fit->terms.count; t++)
        SPX_TRY(sprax_fit_coefficient(fit, t, &coefficient[t]));
    if (point) {
        double values[SPX_MAX_VARIABLES];
        sprax_status status = spx_formulas_read_point(&fit->terms, point, values);
        if (status == SPRAX_OK) status = sprax_fit_predict(fit, values, &prediction);
        if (status != SPRAX_OK) return spx_fail_within(status, "the point '%.60s'", point);
    }

    spx_text report = {0};
    if (how == SPRAX_AS_JSON) {
        as_json(fit, coefficient, history, &report);
        spx_json_number(&report, "prediction", prediction.value);
        spx_json_number(&report, "prediction_error", prediction.error);
        spx_json_bool(&report, "prediction_determined", prediction.determined);
        spx_json_close(&report, '}');
    } else {
        as_text(fit, coefficient, history, &report);
        if (point) spx_text_add(&report, "prediction at %s: ", point);
        if (point) add_estimate(&report, prediction);
    }
    return spx_text_finish(&report, text);
}
