/* What a solver has tried and how it went, kept as data for explanations. */
#ifndef SPX_SOLVE_DRIVER_JOURNAL_H
#define SPX_SOLVE_DRIVER_JOURNAL_H

#include "solve/driver/strategy.h"

typedef struct {
    const char *method, *preconditioner, *why;
    const char *outcome; /* NULL while it runs */
    const char *on_host; /* what of it a device leaves to the host, or NULL */
    char detail[256];    /* what was built, or why it was not */
    int64_t iterations;
    double residual; /* relative, when it was left; NaN if it never ran */
    double set_up_seconds, seconds;
} spx_attempt;

/* The attempts since the first solve or the last update. Past the room, the last is overwritten. */
typedef struct {
    const char *update; /* what the last update kept, or NULL */
    int count;
    spx_attempt attempt[2 * SPX_MOST_ROUTES];
    double *history;
    int64_t history_count, history_room;
} spx_journal;

spx_attempt *spx_journal_open(spx_journal *journal, const char *method, const char *preconditioner,
                              const char *why);

static inline spx_attempt *spx_journal_last(spx_journal *journal)
{
    return &journal->attempt[journal->count - 1];
}

sprax_status spx_journal_record(spx_journal *journal, double residual);

/* As lines of text, or as members of an open JSON object. */
void spx_journal_render(const spx_journal *journal, sprax_rendering how, spx_text *text);

#endif
