#include "io/tuning/timings.h"

#include "base/memory.h"
#include "base/status.h"
#include "io/text/csv.h"
#include "tune/document.h"

#include <math.h>
#include <string.h>

enum { LARGEST_FILE = 256 << 20 };

static sprax_status check_source(spx_timings *t, double version, const char *processor)
{
    if (isnan(version))
        return sprax_fail(SPRAX_ERROR_INPUT, "has no model_version: it is not from sprax bench");
    if (version != SPX_MODEL_VERSION)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "was timed for version %g of the model, not %d: run sprax bench again",
                          version, SPX_MODEL_VERSION);
    if (!t->processor[0]) spx_format(t->processor, sizeof t->processor, "%s", processor);
    if (strncmp(t->processor, processor, sizeof t->processor - 1) == 0) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "was timed on '%s', but the timings before it on '%s'",
                      processor, t->processor);
}

/* The bounds are far beyond anything real, and keep the fit's sums finite. */
static bool is_possible(const spx_observation *o)
{
    for (int term = 0; term < SPX_TERM_COUNT; term++)
        if (o->work[term] < 0 || !(o->work[term] < 1e20)) return false;
    return o->seconds > 1e-12 && o->seconds < 1e6 && o->conversion_seconds > 1e-12 &&
           o->conversion_seconds < 1e6;
}

static sprax_status append(spx_timings *t, const char *format, spx_observation o)
{
    o.run = t->runs;
    o.family = spx_family_of(format);
    if (o.family < 0) return SPRAX_OK;
    if (!is_possible(&o))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "a time or an amount of work of %s is missing or impossible", format);
    if (t->count == t->room) {
        spx_observation *grown = spx_resize(t->seen, 2 * t->room + 64, sizeof o);
        if (!grown) return SPRAX_ERROR_MEMORY;
        t->seen = grown;
        t->room = 2 * t->room + 64;
    }
    t->seen[t->count++] = o;
    return SPRAX_OK;
}

sprax_status spx_timings_take(spx_timings *timings, const sprax_bench *bench)
{
    SPX_TRY(check_source(timings, SPX_MODEL_VERSION, spx_processor()));
    for (int64_t r = 0; r < bench->count; r++, timings->runs++)
        for (int k = 0; k < bench->runs[r].count && !bench->runs[r].cold; k++) {
            const spx_timing *t = &bench->runs[r].timings[k];
            if (t->outcome != SPX_TIMED || isnan(t->predicted)) continue;
            spx_observation o = {.seconds = t->seconds,
                                 .conversion_seconds = t->conversion_seconds};
            memcpy(o.work, t->work, sizeof o.work);
            SPX_TRY(append(timings, t->format, o));
        }
    return SPRAX_OK;
}

static sprax_status take_json(spx_timings *t, const spx_node *document)
{
    SPX_TRY(check_source(t, spx_node_number(document, "model_version"),
                         spx_node_text(spx_node_member(document, "hardware"), "processor")));
    const spx_node *run = spx_node_first(spx_node_member(document, "matrices"));
    for (; run; run = spx_node_next(run), t->runs++) {
        if (strcmp(spx_node_text(run, "cache"), "warm") != 0) continue;
        for (const spx_node *f = spx_node_first(spx_node_member(run, "formats")); f;
             f = spx_node_next(f)) {
            const spx_node *work = spx_node_member(f, "work");
            if (!work || strcmp(spx_node_text(f, "result"), "right") != 0) continue;
            spx_observation o = {.seconds = spx_node_number(f, "seconds"),
                                 .conversion_seconds = spx_node_number(f, "conversion_seconds")};
            for (int term = 0; term < SPX_TERM_COUNT; term++)
                o.work[term] = spx_node_number(work, spx_term_name(term));
            SPX_TRY(append(t, spx_node_text(f, "format"), o));
        }
    }
    return SPRAX_OK;
}

static sprax_status read_json(spx_timings *t, const char *text, const char *path)
{
    spx_node *document = NULL;
    SPX_TRY(spx_document_parse(text, path, &document));
    const sprax_status status = take_json(t, document);
    spx_document_destroy(&document);
    return status == SPRAX_OK ? status : spx_fail_within(status, "%s", path);
}

static sprax_status take_line(spx_timings *t, const spx_csv_line *header, const spx_csv_line *line)
{
    if (line->count != header->count)
        return sprax_fail(SPRAX_ERROR_INPUT, "has %d columns, but the header has %d", line->count,
                          header->count);
    SPX_TRY(check_source(t, spx_csv_number(header, line, "model_version"),
                         spx_csv_cell(header, line, "processor")));
    if (strcmp(spx_csv_cell(header, line, "cache"), "warm") != 0 ||
        strcmp(spx_csv_cell(header, line, "result"), "right") != 0 ||
        !spx_csv_cell(header, line, "predicted_seconds")[0])
        return SPRAX_OK;
    spx_observation o = {.seconds = spx_csv_number(header, line, "seconds"),
                         .conversion_seconds = spx_csv_number(header, line, "conversion_seconds")};
    for (int term = 0; term < SPX_TERM_COUNT; term++) {
        char heading[64];
        spx_format(heading, sizeof heading, "work_%s", spx_term_name(term));
        o.work[term] = spx_csv_number(header, line, heading);
    }
    return append(t, spx_csv_cell(header, line, "format"), o);
}

static sprax_status read_csv(spx_timings *t, spx_csv_line line)
{
    SPX_TRY(spx_csv_next(&line));
    const spx_csv_line header = line;
    for (const char *run = "";; run = spx_csv_cell(&header, &line, "run")) {
        SPX_TRY(spx_csv_next(&line));
        t->runs += strcmp(run, spx_csv_cell(&header, &line, "run")) != 0;
        if (line.count == 0) return SPRAX_OK;
        const sprax_status status = take_line(t, &header, &line);
        if (status != SPRAX_OK)
            return spx_fail_within(status, "%s:%lld", line.path, (long long)line.line);
    }
}

sprax_status spx_timings_read(spx_timings *timings, const char *path)
{
    char *text = NULL;
    SPX_TRY(spx_read_text(path, LARGEST_FILE, &text));
    const sprax_status status = text[strspn(text, " \t\r\n")] == '{'
                                    ? read_json(timings, text, path)
                                    : read_csv(timings, (spx_csv_line){.rest = text, .path = path});
    spx_free(text);
    return status;
}
