/* A plan and its reasons, in words and as JSON. */
#include "base/json.h"
#include "base/status.h"
#include "tune/features.h"
#include "tune/plan.h"
#include "tune/words.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const DESCRIPTIONS[] = {
#define FAMILY(id, name, description) description,
#include "tune/families.def"
#undef FAMILY
};

static const struct {
    const char *key, *reason;
} DECIDERS[] = {
    [SPX_BY_MODEL] = {"model", NULL},
    [SPX_BY_TRIAL] = {"trial", "It was the fastest in timed trials of the leading candidates."},
    [SPX_BY_RULES] = {"sandhu",
                      "Sandhu's rules chose it from dia_ratio, ell_ratio and the row lengths."},
    [SPX_BY_PIN] = {"pinned", "It was asked for by name."},
    [SPX_BY_FILE] = {"saved", "A saved plan for this pattern names it."},
    [SPX_BY_SMALLNESS] =
        {"small", "So little work is expected that looking for a faster format would not pay."},
    [SPX_BY_TYPE] = {"type", "The faster formats do not hold extended precision."},
};

/* Sentences, each ended by `stop`. */
typedef struct {
    spx_text *text;
    const char *stop;
} prose;

__attribute__((format(printf, 2, 3))) static void say(prose out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spx_text_add_list(out.text, format, arguments);
    va_end(arguments);
    spx_text_add(out.text, "%s", out.stop);
}

static void say_why_csr(const spx_plan *plan, const spx_candidate *csr, prose out)
{
    const spx_candidate *fastest = csr;
    for (const spx_candidate *c = plan->candidate; c < plan->candidate + plan->count; c++)
        if (!c->refused && c->seconds < fastest->seconds) fastest = c;
    if (fastest == csr)
        say(out, "No other format is expected to be faster.");
    else
        say(out,
            "%s would be %.2f times as fast, but needs about %.0f products to repay its "
            "conversion.",
            fastest->format, csr->seconds / fastest->seconds,
            ceil(fastest->conversion_seconds / (csr->seconds - fastest->seconds)));
}

/* What it is about the matrix that suits the format. */
static void say_what_suits(const spx_plan *plan, const spx_candidate *c, const spx_features *f,
                           prose out)
{
    const double far = 100 - f->csr_locality;
    if (spx_family_mirrors(c->family))
        say(out, "The values are exactly mirrored, so one triangle serves for both.");
    if (c->family == SPX_FAMILY_BLOCKS || c->family == SPX_FAMILY_BLOCKS_TRIANGLE)
        say(out, "The entries come in %d x %d blocks that are %.0f%% full.", f->blocks.rows,
            f->blocks.cols, 100 / f->blocks.fill);
    if (c->family == SPX_FAMILY_DICTIONARY)
        say(out, "Most rows repeat the values and the column offsets of another.");
    if (c->family == SPX_FAMILY_DIAGONALS || c->family == SPX_FAMILY_DIAGONALS_TRIANGLE ||
        c->family == SPX_FAMILY_DIA)
        say(out, "Neighbouring rows have their entries on the same diagonals.");
    if (c->family == SPX_FAMILY_TILES)
        say(out, "%.0f%% of the reads of x are far from any recent one; tiles bring them together.",
            far);
    if (c->family == SPX_FAMILY_SELL && plan->pattern.surprises > 0.25)
        say(out, "Row lengths vary irregularly, which slows a loop over one row at a time.");
    if (c->reordered)
        say(out,
            "%.0f%% of the reads of x are far from any recent one, but the graph is like a mesh, "
            "so reordering helps.",
            far);
}

static void say_reasons(const spx_plan *plan, const spx_features *f, prose out)
{
    const spx_candidate *chosen = spx_plan_candidate(plan, plan->format);
    const spx_candidate *csr = spx_plan_candidate(plan, "csr");
    if (plan->note[0]) say(out, "A saved plan was passed over: %s.", plan->note);
    if (DECIDERS[plan->decider].reason) say(out, "%s", DECIDERS[plan->decider].reason);
    if (!chosen) return;
    if (chosen == csr) {
        if (plan->decider == SPX_BY_MODEL) say_why_csr(plan, csr, out);
        return;
    }
    say_what_suits(plan, chosen, f, out);
    say(out, "A product reads %.3g bytes for each entry, where CSR reads %.3g.",
        chosen->bytes / (double)f->entries, csr->bytes / (double)f->entries);
    if (chosen->seconds < csr->seconds)
        say(out,
            "It should be %.1f times as fast as CSR, and repay its conversion in about %.0f "
            "products.",
            csr->seconds / chosen->seconds,
            ceil(chosen->conversion_seconds / (csr->seconds - chosen->seconds)));
}

static void candidates_as_text(const spx_plan *plan, spx_text *text)
{
    const char *row = "  %-24s %9s %11s %10s %10s\n";
    spx_text_add(text, "\nCandidates, as the model predicts them on %d thread%s (profile: %s)\n",
                 plan->pattern.parts, plan->pattern.parts == 1 ? "" : "s", plan->profile);
    spx_text_add(text, row, "format", "product", "conversion", "in all",
                 plan->decider == SPX_BY_TRIAL ? "measured" : "");
    for (const spx_candidate *c = plan->candidate; c < plan->candidate + plan->count; c++) {
        const spx_phrase measured = spx_duration(c->measured_seconds);
        spx_text_add(text, row, c->format, spx_duration(c->seconds).text,
                     spx_duration(c->conversion_seconds).text,
                     spx_duration(spx_plan_cost(plan, c)).text,
                     c->refused                ? "refused"
                     : c->measured_seconds > 0 ? measured.text
                                               : "");
    }
}

static void plan_as_text(const spx_plan *plan, const spx_features *f, spx_text *text)
{
    const int family = spx_family_of(plan->format);
    spx_text_add(text, "\nPlan");
    if (plan->decider != SPX_BY_PIN)
        spx_text_add(text, " for %" PRId64 " products", plan->expected_products);
    spx_text_add(text, ": %s", plan->format);
    if (family >= 0) spx_text_add(text, " (%s)", DESCRIPTIONS[family]);
    spx_text_add(text, "\n  ");
    say_reasons(plan, f, (prose){text, "\n  "});
    spx_text_add(text, "Among the classic formats, Sandhu's rules choose %s.\n",
                 spx_sandhu_choice(f));
    if (plan->count) candidates_as_text(plan, text);
}

static void candidate_as_json(const spx_candidate *c, spx_text *json)
{
    spx_json_open(json, NULL, '{');
    spx_json_string(json, "format", c->format);
    spx_json_number(json, "seconds", c->seconds);
    spx_json_number(json, "conversion_seconds", c->conversion_seconds);
    spx_json_number(json, "bytes", round(c->bytes));
    if (c->measured_seconds > 0) spx_json_number(json, "measured_seconds", c->measured_seconds);
    if (c->refused) spx_json_bool(json, "refused", true);
    spx_json_close(json, '}');
}

static sprax_status plan_as_json(const spx_plan *plan, const spx_features *f, spx_text *json)
{
    spx_text sentences = {0};
    char *reason = NULL;
    say_reasons(plan, f, (prose){&sentences, " "});
    SPX_TRY(spx_text_finish(&sentences, &reason));
    reason[strlen(reason) - 1] = '\0';

    spx_json_open(json, "plan", '{');
    spx_json_string(json, "format", plan->format);
    spx_json_string(json, "decided_by", DECIDERS[plan->decider].key);
    spx_json_string(json, "reason", reason);
    spx_json_integer(json, "expected_products", plan->expected_products);
    spx_json_string(json, "sandhu", spx_sandhu_choice(f));
    if (plan->count) spx_json_string(json, "profile", plan->profile);
    spx_json_open(json, "candidates", '[');
    for (int k = 0; k < plan->count; k++) candidate_as_json(&plan->candidate[k], json);
    spx_json_close(json, ']');
    spx_json_close(json, '}');
    sprax_text_destroy(&reason);
    return SPRAX_OK;
}

sprax_status spx_plan_render(const spx_plan *plan, const sprax_csr *a, sprax_rendering how,
                             spx_text *text)
{
    spx_features features;
    SPX_TRY(spx_features_find(a, 0, &features));
    if (how == SPRAX_AS_TEXT) spx_text_add(text, "\n");
    spx_features_render(&features, how, text);
    if (how == SPRAX_AS_JSON) return plan_as_json(plan, &features, text);
    plan_as_text(plan, &features, text);
    return SPRAX_OK;
}
