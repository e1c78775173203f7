#include "solve/driver/journal.h"
#include "base/json.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

spx_attempt *spx_journal_open(spx_journal *journal, const char *method, const char *preconditioner,
                              const char *why)
{
    if (journal->count < (int)(sizeof journal->attempt / sizeof *journal->attempt))
        journal->count++;
    spx_attempt *attempt = spx_journal_last(journal);
    *attempt = (spx_attempt){method, preconditioner, why, .residual = NAN};
    return attempt;
}

sprax_status spx_journal_record(spx_journal *journal, double residual)
{
    enum { FIRST_ROOM = 64 };
    if (journal->history_count == journal->history_room) {
        const int64_t room = 2 * journal->history_room + FIRST_ROOM;
        double *grown = spx_resize(journal->history, room, sizeof *grown);
        if (!grown) return SPRAX_ERROR_MEMORY;
        journal->history = grown;
        journal->history_room = room;
    }
    journal->history[journal->history_count++] = residual;
    return SPRAX_OK;
}

static void render_words(const spx_attempt *attempt, int number, spx_text *text)
{
    spx_text_add(text, "%d. %s", number, attempt->method);
    if (strcmp(attempt->preconditioner, "none") != 0 &&
        strcmp(attempt->preconditioner, attempt->method) != 0)
        spx_text_add(text, " with %s", attempt->preconditioner);
    spx_text_add(text, ", because %s.\n", attempt->why);
    if (attempt->on_host) spx_text_add(text, "   on the host: %s\n", attempt->on_host);
    if (attempt->detail[0]) spx_text_add(text, "   %s\n", attempt->detail);
    spx_text_add(text, "   %s", attempt->outcome ? attempt->outcome : "ready");
    if (!isnan(attempt->residual))
        spx_text_add(text, ": residual %.2e after %" PRId64 " iteration%s in %.3g s",
                     attempt->residual, attempt->iterations, attempt->iterations == 1 ? "" : "s",
                     attempt->seconds);
    spx_text_add(text, " (set-up %.3g s)\n", attempt->set_up_seconds);
}

static void render_json(const spx_attempt *attempt, spx_text *text)
{
    spx_json_open(text, NULL, '{');
    spx_json_string(text, "method", attempt->method);
    spx_json_string(text, "preconditioner", attempt->preconditioner);
    spx_json_string(text, "why", attempt->why);
    spx_json_string(text, "detail", attempt->detail);
    if (attempt->on_host) spx_json_string(text, "on_host", attempt->on_host);
    spx_json_string(text, "outcome", attempt->outcome ? attempt->outcome : "ready");
    spx_json_integer(text, "iterations", attempt->iterations);
    spx_json_number(text, "residual", attempt->residual);
    spx_json_number(text, "set_up_seconds", attempt->set_up_seconds);
    spx_json_number(text, "seconds", attempt->seconds);
    spx_json_close(text, '}');
}

void spx_journal_render(const spx_journal *journal, sprax_rendering how, spx_text *text)
{
    if (how == SPRAX_AS_TEXT) {
        if (journal->update) spx_text_add(text, "After the last update: %s.\n", journal->update);
        for (int i = 0; i < journal->count; i++) render_words(&journal->attempt[i], i + 1, text);
        return;
    }
    if (journal->update) spx_json_string(text, "update", journal->update);
    spx_json_open(text, "routes", '[');
    for (int i = 0; i < journal->count; i++) render_json(&journal->attempt[i], text);
    spx_json_close(text, ']');
}
