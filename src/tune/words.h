/* Phrases that the reports share. */
#ifndef SPX_TUNE_WORDS_H
#define SPX_TUNE_WORDS_H

#include "base/text.h"
#include "tune/model.h"

typedef struct {
    char text[24];
} spx_phrase;

/* Such as "12.3 ms", or "-" for NaN. */
spx_phrase spx_duration(double seconds);

/* A line of text, or a member of an open JSON object. Nothing for a score of no runs. */
void spx_score_render(spx_score score, const char *name, sprax_rendering how, spx_text *text);

#endif
