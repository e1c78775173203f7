/* A benchmark as text and as JSON. */
#include "base/json.h"
#include "base/status.h"
#include "tune/bench.h"
#include "tune/words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MODEL, SANDHU, ALWAYS_CSR, SELECTOR_COUNT };
static const char *const SELECTOR_NAMES[] = {"model", "sandhu", "csr"};
static const char *const SELECTOR_WORDS[] = {"the planner", "Sandhu's rules", "always CSR"};

/* A selector whose format is refused falls back on CSR. */
static const spx_timing *pick(const spx_bench_run *run, int selector)
{
    const char *format = selector == MODEL    ? run->chosen
                         : selector == SANDHU ? spx_sandhu_choice(&run->features)
                                              : "csr";
    for (int k = 0; k < run->count; k++)
        if (run->timings[k].outcome == SPX_REFUSED && strcmp(run->timings[k].format, format) == 0)
            return spx_run_timing(run, "csr");
    return spx_run_timing(run, format);
}

static spx_score score_of(const sprax_bench *bench, int selector)
{
    spx_score score = {0};
    for (int64_t r = 0; r < bench->count; r++) {
        const spx_timing *picked = pick(&bench->runs[r], selector);
        if (picked)
            spx_score_add(&score, picked->seconds, spx_run_fastest(&bench->runs[r])->seconds);
    }
    return score;
}

static void timing_as_json(const spx_bench_run *run, const spx_timing *t, spx_text *json)
{
    spx_json_open(json, NULL, '{');
    spx_json_string(json, "format", t->format);
    spx_json_string(json, "result", spx_outcome_name(t->outcome));
    if (t->note[0]) spx_json_string(json, "note", t->note);
    double value;
    const char *name;
    for (int i = 0; (name = spx_timing_at(run, t, i, &value)); i++)
        if (!isnan(value)) spx_json_number(json, name, value);
    if (!isnan(t->predicted)) {
        spx_json_open(json, "work", '{');
        for (int term = 0; term < SPX_TERM_COUNT; term++)
            spx_json_number(json, spx_term_name(term), t->work[term]);
        spx_json_close(json, '}');
    }
    spx_json_close(json, '}');
}

static void run_as_json(const spx_bench_run *run, spx_text *json)
{
    const spx_timing *best = spx_run_fastest(run), *affinity = spx_run_affinity(run);
    spx_json_open(json, NULL, '{');
    spx_json_string(json, "name", run->name);
    spx_json_integer(json, "rows", run->features.rows);
    spx_json_integer(json, "cols", run->features.cols);
    spx_json_integer(json, "nnz", run->features.entries);
    spx_json_string(json, "type", sprax_type_name(run->features.type));
    spx_json_integer(json, "threads", run->threads);
    spx_json_string(json, "isa", run->isa);
    spx_json_string(json, "cache", run->cold ? "cold" : "warm");
    spx_json_number(json, "memory_bandwidth", run->bandwidth);
    spx_json_string(json, "chosen", run->chosen);
    spx_json_number(json, "planning_seconds", run->planning_seconds);
    spx_json_string(json, "sandhu", spx_sandhu_choice(&run->features));
    spx_json_string(json, "best", best ? best->format : "");
    spx_json_string(json, "affinity", affinity ? affinity->format : "");
    spx_json_number(json, "affinity_percent", run->affinity_margin);
    spx_json_open(json, "seconds", '{');
    for (const spx_timing *t = run->timings; t < run->timings + run->count; t++)
        if (t->outcome == SPX_TIMED) spx_json_number(json, t->format, t->seconds);
    spx_json_close(json, '}');
    spx_json_open(json, "formats", '[');
    for (int k = 0; k < run->count; k++) timing_as_json(run, &run->timings[k], json);
    spx_json_close(json, ']');
    spx_features_render(&run->features, SPRAX_AS_JSON, json);
    spx_json_close(json, '}');
}

static void hardware_as_json(spx_text *json)
{
    const char *missing = spx_counters_missing();
    spx_json_open(json, "hardware", '{');
    spx_json_string(json, "processor", spx_processor());
    spx_json_open(json, "cache_bytes", '[');
    for (int level = 0; level < SPX_CACHE_LEVELS; level++)
        spx_json_number(json, NULL, (double)spx_cache_size(level + 1));
    spx_json_close(json, ']');
    spx_json_bool(json, "counters", !missing);
    if (missing) spx_json_string(json, "counters_missing", missing);
    spx_json_close(json, '}');
}

void spx_bench_render_json(const sprax_bench *bench, spx_text *json)
{
    spx_json_open(json, NULL, '{');
    spx_json_integer(json, "model_version", SPX_MODEL_VERSION);
    hardware_as_json(json);
    spx_json_open(json, "matrices", '[');
    for (int64_t r = 0; r < bench->count; r++)
        if (!bench->runs[r].failure) run_as_json(&bench->runs[r], json);
    spx_json_close(json, ']');
    spx_json_open(json, "failures", '[');
    for (int64_t r = 0; r < bench->count; r++) {
        if (!bench->runs[r].failure) continue;
        spx_json_open(json, NULL, '{');
        spx_json_string(json, "name", bench->runs[r].name);
        spx_json_string(json, "error", bench->runs[r].failure);
        spx_json_close(json, '}');
    }
    spx_json_close(json, ']');
    spx_json_open(json, "selectors", '{');
    for (int s = 0; s < SELECTOR_COUNT; s++)
        spx_score_render(score_of(bench, s), SELECTOR_NAMES[s], SPRAX_AS_JSON, json);
    spx_json_close(json, '}');
    spx_json_close(json, '}');
}

static void timing_as_text(const spx_bench_run *run, const spx_timing *t, spx_text *text)
{
    spx_text_add(text, "  %-24s %9s %5.1f%% %9s %7.2f %9.3g %8.0f%% %10s", t->format,
                 spx_duration(t->seconds).text, 100 * t->deviation / t->seconds,
                 spx_duration(t->predicted).text, spx_gflops(run, t->seconds), t->bytes / 1e6,
                 100 * t->bytes / t->seconds / run->bandwidth,
                 spx_duration(t->conversion_seconds).text);
    for (int k = 0; k < SPX_INDEX_COUNT && !spx_counters_missing(); k++) {
        if (isnan(t->indices[k]))
            spx_text_add(text, " %12s", "-");
        else
            spx_text_add(text, " %12.2f", t->indices[k]);
    }
    spx_text_add(text, "%s\n", strcmp(t->format, run->chosen) == 0 ? "  <- chosen" : "");
}

/* The fastest first. */
static void timings_as_text(const spx_bench_run *run, spx_text *text)
{
    spx_text_add(text, "  %-24s %9s %6s %9s %7s %9s %9s %10s", "format", "time", "+/-", "predicted",
                 "GFLOP/s", "MB moved", "bandwidth", "conversion");
    for (int k = 0; k < SPX_INDEX_COUNT && !spx_counters_missing(); k++)
        spx_text_add(text, " %12s", spx_index_names[k]);
    spx_text_add(text, "\n");
    const spx_timing *end = run->timings + run->count;
    for (int place = 0; place < run->count; place++)
        for (const spx_timing *t = run->timings; t < end; t++) {
            int ahead = 0;
            for (const spx_timing *other = run->timings; other < end; other++)
                ahead += other->seconds < t->seconds;
            if (t->outcome == SPX_TIMED && ahead == place) timing_as_text(run, t, text);
        }
    for (const spx_timing *t = run->timings; t < end; t++)
        if (t->outcome != SPX_TIMED)
            spx_text_add(text, "  %-24s %s: %s\n", t->format,
                         t->outcome == SPX_WRONG ? "WRONG" : "refused", t->note);
}

static void verdict_as_text(const spx_bench_run *run, spx_text *text)
{
    const spx_timing *best = spx_run_fastest(run), *affinity = spx_run_affinity(run);
    for (int s = MODEL; s <= SANDHU; s++) {
        const spx_timing *picked = pick(run, s);
        spx_text_add(text, "  %s chose %s", SELECTOR_WORDS[s],
                     s == MODEL ? run->chosen : spx_sandhu_choice(&run->features));
        if (picked)
            spx_text_add(text, ": %.2f times the best time", picked->seconds / best->seconds);
        spx_text_add(text, "\n");
    }
    spx_text_add(text, "  %g%%-affinity: %s\n\n", run->affinity_margin,
                 affinity ? affinity->format : "none");
}

static void run_as_text(const spx_bench_run *run, spx_text *text)
{
    const spx_features *f = &run->features;
    if (run->failure) {
        spx_text_add(text, "%s: not timed: %s\n\n", run->name, run->failure);
        return;
    }
    spx_text_add(text, "%s: %" PRId64 " x %" PRId64 ", %" PRId64 " entries, %s\n", run->name,
                 f->rows, f->cols, f->entries, sprax_type_name(f->type));
    spx_text_add(text, "  %d thread%s, %s, %s cache; memory reads %.1f GB/s\n", run->threads,
                 run->threads == 1 ? "" : "s", run->isa, run->cold ? "cold" : "warm",
                 run->bandwidth / 1e9);
    timings_as_text(run, text);
    verdict_as_text(run, text);
}

static void bench_as_text(const sprax_bench *bench, spx_text *text)
{
    for (int64_t r = 0; r < bench->count; r++) run_as_text(&bench->runs[r], text);
    for (int s = 0; s < SELECTOR_COUNT && bench->count > 1; s++)
        spx_score_render(score_of(bench, s), SELECTOR_WORDS[s], SPRAX_AS_TEXT, text);
    spx_text_add(text,
                 "%s. Times are lower quartiles; a bandwidth above 100%% comes from the caches.\n",
                 spx_processor());
    if (spx_counters_missing())
        spx_text_add(text, "No cache or branch indices, for want of hardware counters: %s.\n",
                     spx_counters_missing());
}

sprax_status sprax_bench_report(const sprax_bench *bench, sprax_rendering how, char **text)
{
    if (text) *text = NULL;
    if (!bench || !text) return spx_fail_null(bench ? "text" : "bench");
    spx_text report = {0};
    (how == SPRAX_AS_JSON ? spx_bench_render_json : bench_as_text)(bench, &report);
    return spx_text_finish(&report, text);
}
