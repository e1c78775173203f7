/* A translation unit, as the real compiler has preprocessed it. Working on that text means that we
 * see exactly what it would compile, and that no macro hides an access. */
#ifndef SPRAX_CC_SOURCE_H
#define SPRAX_CC_SOURCE_H

#include "support.h"

typedef struct {
    int offset, number;
    const char *file;    /* as spelt between the quotes of a #line */
    bool library;        /* from a header of the system's, or of sprax's */
    const char *include; /* on the first line of such a header, the user's #include */
} source_line;

typedef struct {
    text text; /* its only directives are #line, #pragma and definitions of reserved names */
    list lines;
} source;

source source_from(const char *preprocessed, bool keep_reserved_macros);

/* Text made from a source, in which only the user's lines have changed. */
source source_revised(const source *old, text revised);

const source_line *line_at(const source *s, int offset);
const char *place_at(const source *s, int offset); /* "FILE:LINE" */

/* Where the #pragma lines just before this offset begin, or the offset. */
int pragmas_before(const source *s, int offset, bool *threaded);

/* The offset after the literal, directive, word or single character at this one. */
int token_end(const char *chars, int offset);

/* The first of these characters from `offset` on that is outside any brackets, or -1. */
int find_outside_brackets(const char *chars, int offset, const char *wanted);

#endif
