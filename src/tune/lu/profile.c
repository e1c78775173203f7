/* The LU profile: a model as JSON. A parameter that is not known is null. */
#include "base/json.h"
#include "base/memory.h"
#include "base/status.h"
#include "tune/document.h"
#include "tune/lu/model.h"

#include <math.h>
#include <unistd.h>

static const char KIND[] = "sprax_lu_profile";
enum { VERSION = 1 };

/* Far beyond anything real, and small enough that no sum overflows. */
static const double LARGEST = 1e30;

void spx_lu_layout_render(const sprax_lu_layout *layout, spx_text *json)
{
    spx_json_integer(json, "n", layout->order);
    spx_json_integer(json, "nb", layout->block);
    spx_json_integer(json, "p", layout->p);
    spx_json_integer(json, "q", layout->q);
    spx_json_integer(json, "per_node", layout->per_node);
    spx_json_string(json, "placement", spx_lu_placement_names[layout->placement]);
}

static const char *part_name(spx_lu_kind kind, int part)
{
    return spx_lu_parts(kind) > 1 ? spx_lu_step_names[part] : "all";
}

static void render_rates(const spx_lu_table *rates, spx_lu_kind kind, const char *key,
                         spx_text *json)
{
    spx_json_open(json, key, '{');
    for (int part = 0; part < spx_lu_parts(kind); part++) {
        spx_json_open(json, part_name(kind, part), '{');
        for (int t = 0; t < spx_lu_terms(kind, part); t++)
            spx_json_number(json, spx_lu_term_names[t], rates->of[part][t]);
        spx_json_close(json, '}');
    }
    spx_json_close(json, '}');
}

void spx_lu_parameters_render(const sprax_lu_model *model, spx_text *json)
{
    spx_json_string(json, "source", model->runs.source);
    spx_json_open(json, "parameters", '{');
    for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++)
        render_rates(&model->rates[kind], kind, spx_lu_kind_names[kind], json);
    spx_json_close(json, '}');
    spx_json_number(json, "cache_bytes", model->cache_bytes);
    spx_json_number(json, "scatter", model->scatter);
}

void spx_lu_profile_render(const sprax_lu_model *model, spx_text *json)
{
    spx_json_open(json, NULL, '{');
    spx_json_integer(json, KIND, VERSION);
    spx_lu_parameters_render(model, json);
    spx_json_open(json, "folds", '[');
    for (int k = 0; k < model->folds; k++)
        render_rates(&model->fold[k], SPX_LU_REFINED, NULL, json);
    spx_json_close(json, ']');
    spx_json_open(json, "runs", '[');
    for (int64_t r = 0; r < model->runs.count; r++) {
        spx_json_open(json, NULL, '{');
        spx_lu_layout_render(&model->runs.runs[r].layout, json);
        spx_json_number(json, "seconds", model->runs.runs[r].seconds);
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
    spx_json_close(json, '}');
    spx_text_add(json, "\n");
}

static bool read_number(const spx_node *object, const char *key, double *value)
{
    *value = spx_node_number(object, key);
    return (*value >= 0 && *value <= LARGEST) || spx_node_is_null(spx_node_member(object, key));
}

static sprax_status read_rates(const spx_node *node, spx_lu_kind kind, spx_lu_table *rates)
{
    for (int part = 0; part < spx_lu_parts(kind); part++)
        for (int t = 0; t < spx_lu_terms(kind, part); t++)
            if (!read_number(spx_node_member(node, part_name(kind, part)), spx_lu_term_names[t],
                             &rates->of[part][t]))
                return sprax_fail(SPRAX_ERROR_INPUT,
                                  "the parameter %s.%s.%s is missing, negative or not a number",
                                  spx_lu_kind_names[kind], part_name(kind, part),
                                  spx_lu_term_names[t]);
    return SPRAX_OK;
}

static sprax_status read_run(const spx_node *run, sprax_lu_timings *runs)
{
    sprax_lu_layout layout;
    SPX_TRY(spx_lu_layout_parse(
        (spx_lu_written_layout){spx_node_number(run, "n"), spx_node_number(run, "nb"),
                                spx_node_number(run, "p"), spx_node_number(run, "q"),
                                spx_node_number(run, "per_node"), spx_node_text(run, "placement")},
        &layout));
    SPX_TRY(spx_lu_timings_add(runs, &layout));
    double *seconds = &runs->runs[runs->count - 1].seconds;
    if (read_number(run, "seconds", seconds) && *seconds > 0) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "its seconds are missing or impossible");
}

static sprax_status read_model(const spx_node *document, sprax_lu_model *model)
{
    const spx_node *parameters = spx_node_member(document, "parameters");
    for (spx_lu_kind kind = 0; kind < SPX_LU_KINDS; kind++)
        SPX_TRY(read_rates(spx_node_member(parameters, spx_lu_kind_names[kind]), kind,
                           &model->rates[kind]));
    if (!read_number(document, "cache_bytes", &model->cache_bytes) || !(model->cache_bytes > 0))
        return sprax_fail(SPRAX_ERROR_INPUT, "cache_bytes is missing or impossible");
    if (!read_number(document, "scatter", &model->scatter))
        return sprax_fail(SPRAX_ERROR_INPUT, "scatter is missing or impossible");
    for (const spx_node *fold = spx_node_first(spx_node_member(document, "folds")); fold;
         fold = spx_node_next(fold)) {
        if (model->folds == SPX_LU_FOLDS)
            return sprax_fail(SPRAX_ERROR_INPUT, "has more than %d folds", SPX_LU_FOLDS);
        const sprax_status status = read_rates(fold, SPX_LU_REFINED, &model->fold[model->folds++]);
        if (status != SPRAX_OK) return spx_fail_within(status, "fold %d", model->folds);
    }
    for (const spx_node *run = spx_node_first(spx_node_member(document, "runs")); run;
         run = spx_node_next(run)) {
        const long long number = model->runs.count + 1;
        const sprax_status status = read_run(run, &model->runs);
        if (status != SPRAX_OK) return spx_fail_within(status, "run %lld", number);
    }
    spx_format(model->runs.source, SPX_NOTE_ROOM, "%s", spx_node_text(document, "source"));
    return SPRAX_OK;
}

static sprax_status load(const sprax_options *options, sprax_lu_model *model)
{
    spx_profile_path(options, SPX_OPTION_LU_PROFILE, model->path);
    const bool is_named = !spx_option_is(options, SPX_OPTION_LU_PROFILE, "auto");
    if (!model->path[0] || (!is_named && access(model->path, F_OK) != 0)) {
        *model = spx_lu_built_in;
        return SPRAX_OK;
    }
    spx_node *document = NULL;
    SPX_TRY(spx_document_read(model->path, KIND, VERSION, &document));
    const sprax_status status = read_model(document, model);
    spx_document_destroy(&document);
    return status == SPRAX_OK ? status : spx_fail_within(status, "%s", model->path);
}

sprax_status sprax_lu_model_load(const sprax_options *given, sprax_lu_model **model)
{
    if (!model) return spx_fail_null("model");
    sprax_options *options = NULL;
    *model = spx_alloc_zeroed(1, sizeof **model);
    sprax_status status = *model ? sprax_options_create(given, &options) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = load(options, *model);
    sprax_options_destroy(&options);
    if (status != SPRAX_OK) sprax_lu_model_destroy(model);
    return status;
}
