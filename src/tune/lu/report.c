/* A model's parameters, predictions and errors, in words or as JSON. */
#include "base/json.h"
#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/lu/model.h"
#include "tune/median.h"
#include "tune/words.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const sprax_lu_model *model;
    spx_lu_kind kind;
    bool json;
    spx_text text;
} report;

#define SAY(r, ...) spx_text_add(&(r)->text, __VA_ARGS__)

/* The unknown ones among Jeannot's parameters: all, or those that `counts` need. */
static void add_unknown(report *r, const spx_lu_table *counts)
{
    int listed = 0;
    if (r->json) spx_json_open(&r->text, "unknown", '[');
    for (int s = 0; s < spx_lu_parts(r->kind); s++)
        for (int t = 0; t < SPX_LU_DELTA; t++) {
            if (!isnan(r->model->rates[r->kind].of[s][t]) || (counts && counts->of[s][t] == 0))
                continue;
            char name[32];
            spx_format(name, sizeof name, "%s.%s",
                       spx_lu_parts(r->kind) > 1 ? spx_lu_step_names[s] : "all",
                       spx_lu_term_names[t]);
            if (r->json)
                spx_json_string(&r->text, NULL, name);
            else
                SAY(r, "%s%s",
                    listed++ ? ", " : "Unknown, since the runs do not show them: ", name);
        }
    if (r->json) spx_json_close(&r->text, ']');
    if (listed)
        SAY(r, ".\nThat takes runs with two block sizes, and grids with P > 1 and Q > 1.\n");
}

static void say_rates(report *r, spx_lu_kind kind)
{
    for (int s = 0; s < spx_lu_parts(kind); s++) {
        SAY(r, "%-8s %-7s", s ? "" : spx_lu_kind_names[kind],
            spx_lu_parts(kind) > 1 ? spx_lu_step_names[s] : "all");
        for (int t = 0; t < spx_lu_terms(kind, s); t++) {
            const double rate = r->model->rates[kind].of[s][t];
            if (isnan(rate))
                SAY(r, " %10s", "unknown");
            else
                SAY(r, " %10.3g", rate);
        }
        SAY(r, "\n");
    }
}

static void add_parameters(report *r)
{
    if (r->json) {
        spx_lu_parameters_render(r->model, &r->text);
    } else {
        if (r->model->runs.source[0]) SAY(r, "Timed on: %s\n", r->model->runs.source);
        SAY(r, "\n%-16s", "seconds each");
        for (int t = 0; t < SPX_LU_TERMS; t++) SAY(r, " %10s", spx_lu_term_names[t]);
        SAY(r, "\n");
        for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++) say_rates(r, kind);
    }
    add_unknown(r, NULL);
}

static void say_layout(report *r, const sprax_lu_layout *layout)
{
    SAY(r, "%d x %d grid, block size %d", layout->p, layout->q, layout->block);
    if (layout->per_node > 1)
        SAY(r, ", a node's %d ranks across %s", layout->per_node,
            spx_lu_placement_names[layout->placement]);
}

static void say_prediction(report *r, const sprax_lu_layout *layout, const sprax_lu_prediction *p)
{
    SAY(r, "\nOrder %lld, ", (long long)layout->order);
    say_layout(r, layout);
    if (isnan(p->seconds))
        SAY(r, ": unknown, but at least %s\n", spx_duration(p->at_least).text);
    else if (isnan(p->low))
        SAY(r, ": %s\n", spx_duration(p->seconds).text);
    else
        SAY(r, ": %s (%s to %s)\n", spx_duration(p->seconds).text, spx_duration(p->low).text,
            spx_duration(p->high).text);
    for (int s = 0; s < SPRAX_LU_STEPS && spx_lu_parts(r->kind) > 1; s++)
        SAY(r, "  %-7s %10s\n", spx_lu_step_names[s], spx_duration(p->step[s]).text);
}

static void add_by_model(report *r, const char *key, const sprax_lu_layout *layout)
{
    if (r->json) spx_json_open(&r->text, key, '{');
    for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++) {
        const double seconds = spx_lu_predict(r->model, kind, layout).seconds;
        if (r->json)
            spx_json_number(&r->text, spx_lu_kind_names[kind], seconds);
        else if (kind != r->kind && !isnan(seconds))
            SAY(r, "By the model '%s': %s\n", spx_lu_kind_names[kind], spx_duration(seconds).text);
    }
    if (r->json) spx_json_close(&r->text, '}');
}

static void add_prediction(report *r, const sprax_lu_layout *layout, bool with_unknown)
{
    const sprax_lu_prediction p = spx_lu_predict(r->model, r->kind, layout);
    const spx_lu_table counts = spx_lu_count(r->model, r->kind, layout, 0, spx_lu_panels(layout));
    if (r->json) {
        spx_lu_layout_render(layout, &r->text);
        spx_json_number(&r->text, "seconds", p.seconds);
        spx_json_number(&r->text, "low", p.low);
        spx_json_number(&r->text, "high", p.high);
        spx_json_number(&r->text, "at_least", p.at_least);
        spx_json_open(&r->text, "steps", '{');
        for (int s = 0; s < SPRAX_LU_STEPS; s++)
            spx_json_number(&r->text, spx_lu_step_names[s], p.step[s]);
        spx_json_close(&r->text, '}');
    } else {
        say_prediction(r, layout, &p);
    }
    add_by_model(r, "models", layout);
    if (with_unknown) add_unknown(r, &counts);
}

static void add_leaders(report *r, const spx_lu_leaders *leaders)
{
    if (r->json) {
        spx_json_integer(&r->text, "ranks", leaders->ranks);
        spx_json_integer(&r->text, "unknown_grids", leaders->unknown);
        spx_json_open(&r->text, "leaders", '[');
    } else {
        SAY(r, "\nThe fastest on up to %d rank%s:\n", leaders->ranks,
            leaders->ranks > 1 ? "s" : "");
    }
    for (int k = 0; k < leaders->count && !isnan(leaders->seconds[k]); k++) {
        if (r->json) {
            spx_json_open(&r->text, NULL, '{');
            spx_lu_layout_render(&leaders->layout[k], &r->text);
            spx_json_number(&r->text, "seconds", leaders->seconds[k]);
            spx_json_close(&r->text, '}');
        } else {
            SAY(r, "  %10s  ", spx_duration(leaders->seconds[k]).text);
            say_layout(r, &leaders->layout[k]);
            SAY(r, "\n");
        }
    }
    if (r->json)
        spx_json_close(&r->text, ']');
    else if (leaders->unknown)
        SAY(r, "%lld grids need parameters that are unknown, and are left out.\n",
            (long long)leaders->unknown);
}

static void add_run(report *r, const spx_lu_run *run, const sprax_lu_prediction *p)
{
    const sprax_lu_layout *l = &run->layout;
    if (r->json) {
        spx_json_open(&r->text, NULL, '{');
        spx_lu_layout_render(l, &r->text);
        spx_json_number(&r->text, "measured", run->seconds);
        spx_json_number(&r->text, "low", p[SPX_LU_REFINED].low);
        spx_json_number(&r->text, "high", p[SPX_LU_REFINED].high);
        add_by_model(r, "predicted", l);
        spx_json_close(&r->text, '}');
        return;
    }
    SAY(r, "%7lld %5d %4d x %-4d %10s", (long long)l->order, l->block, l->p, l->q,
        spx_duration(run->seconds).text);
    for (int kind = 0; kind < SPX_LU_KINDS; kind++)
        SAY(r, " %10s", spx_duration(p[kind].seconds).text);
    SAY(r, "\n");
}

static void add_median(report *r, spx_lu_kind kind, int64_t count, double *errors)
{
    const double median = count ? spx_median(errors, (int)count) : NAN;
    if (r->json)
        spx_json_number(&r->text, spx_lu_kind_names[kind], median);
    else if (count)
        SAY(r, " %9.1f%%", 100 * median);
    else
        SAY(r, " %10s", "-");
}

static sprax_status add_comparison(report *r, const sprax_lu_timings *measured)
{
    double *errors = spx_alloc(measured->count, SPX_LU_KINDS * sizeof *errors);
    int64_t known[SPX_LU_KINDS] = {0};
    if (!errors) return SPRAX_ERROR_MEMORY;
    if (r->json) spx_json_open(&r->text, "runs", '[');
    if (!r->json) SAY(r, "\n  order block    grid       measured");
    for (int kind = 0; kind < SPX_LU_KINDS && !r->json; kind++)
        SAY(r, " %10s%s", spx_lu_kind_names[kind], kind == SPX_LU_KINDS - 1 ? "\n" : "");
    sprax_status status = SPRAX_OK;
    for (int64_t k = 0; k < measured->count && status == SPRAX_OK; k++) {
        const spx_lu_run *run = &measured->runs[k];
        sprax_lu_prediction p[SPX_LU_KINDS];
        for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++) {
            p[kind] = spx_lu_predict(r->model, kind, &run->layout);
            const double error = fabs(p[kind].seconds / run->seconds - 1);
            if (!isnan(error)) errors[kind * measured->count + known[kind]++] = error;
        }
        add_run(r, run, p);
        status = spx_poll_interrupt();
    }
    if (r->json) spx_json_close(&r->text, ']'), spx_json_open(&r->text, "median_error", '{');
    if (!r->json) SAY(r, "%36s", "median error");
    for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++)
        add_median(r, kind, known[kind], errors + kind * measured->count);
    SAY(r, r->json ? "}" : "\n");
    spx_free(errors);
    return status;
}

sprax_status sprax_lu_report(const sprax_lu_model *model, const sprax_lu_question *question,
                             const sprax_options *options, sprax_rendering how, char **text)
{
    if (!text) return spx_fail_null("text");
    *text = NULL;
    if (!model || !question) return spx_fail_null(model ? "question" : "model");
    spx_lu_wish wish;
    spx_lu_leaders leaders = {0};
    SPX_TRY(spx_lu_wish_from(question->order ? question->order : 1, options, &wish));
    if (question->order) SPX_TRY(spx_lu_search(model, &wish, question->ranks, &leaders));

    report r = {.model = model, .kind = wish.kind, .json = how == SPRAX_AS_JSON};
    if (r.json) {
        spx_json_open(&r.text, NULL, '{');
        spx_json_string(&r.text, "profile", model->path);
        spx_json_string(&r.text, "model", spx_lu_kind_names[r.kind]);
    } else {
        SAY(&r, "Profile: %s%s\n", model->path,
            model->runs.count ? "" : ", not fitted to this machine: see 'sprax lu calibrate'");
    }
    if (question->parameters) add_parameters(&r);
    if (question->order) add_prediction(&r, &leaders.layout[0], !question->parameters);
    if (question->order && (question->alternatives || leaders.count > 1)) add_leaders(&r, &leaders);
    const sprax_status status =
        question->measured ? add_comparison(&r, question->measured) : SPRAX_OK;
    if (r.json) spx_json_close(&r.text, '}');
    if (status == SPRAX_OK) return spx_text_finish(&r.text, text);
    spx_text_discard(&r.text);
    return status;
}
