/* Taking lines apart. */
#ifndef SPX_IO_TEXT_WORDS_H
#define SPX_IO_TEXT_WORDS_H

#include "io/stream/source.h"

static inline bool spx_is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

bool spx_is_spreadsheet_error(spx_span text);

/* What a spreadsheet writes for a failed formula, such as #DIV/0!, is a bad value, not a comment.
 */
static inline bool spx_starts_comment(const char *at, const char *end)
{
    return *at == '%' || (*at == '#' && !spx_is_spreadsheet_error((spx_span){at, end}));
}

static inline bool spx_is_empty(spx_span text)
{
    return text.begin == text.end;
}

spx_span spx_span_of(const char *text);
spx_span spx_trim(spx_span text);

/* Takes the next run of non-blanks off the front of `rest`; empty past the last. */
spx_span spx_next_word(spx_span *rest);

/* The line without its comment and its outer blanks. */
spx_span spx_without_comment(spx_span line);

/* These ignore case. */
bool spx_same_word(spx_span a, spx_span b);
bool spx_word_is(spx_span word, const char *text);
bool spx_word_among(spx_span word, const char *blank_separated);
bool spx_span_contains(spx_span text, const char *part);

/* Reads up to `most` whole numbers, none negative, that make up the text. Returns how many, or -1
 * where it holds anything else. */
int spx_scan_counts(spx_span text, int most, int64_t *counts);

/* Consumes lines up to one that holds more than a comment, and gives that without its comment. */
sprax_status spx_next_content(spx_source *source, spx_span *line);

/* A file's own words, made short and printable for a message. */
typedef struct {
    char text[48];
} spx_quotation;

spx_quotation spx_quote(spx_span text);

/* Refuses a word that spx_scan_real did not take, and says why. */
sprax_status spx_refuse_number(const spx_source *source, int64_t line, sprax_type real,
                               spx_span word);

/* What follows the last '.' of a file's name; empty where there is none. */
spx_span spx_extension(spx_span path);

/* The path without the extension of a compressed file. */
spx_span spx_uncompressed_name(const char *path);

#endif
