/* A look at the first lines of a text file that has no header to say what it is. */
#ifndef SPX_IO_TEXT_OUTLINE_H
#define SPX_IO_TEXT_OUTLINE_H

#include "io/stream/source.h"

/* The spans lie in the source's window. */
typedef struct {
    spx_span preamble;   /* the comments at the top */
    spx_span heading;    /* a line of column names, or empty */
    spx_span first;      /* the first line of data, or empty */
    int64_t first_line;  /* its number */
    char delimiter;      /* ',' or ';', or 0 for blanks */
    int64_t fields;      /* on the first line */
    int64_t lines;       /* of data, that were looked at */
    int64_t like_first;  /* those with as many fields as the first */
    int64_t comma_parts; /* those that could be one number, such as 1,25 or 1,234.5 */
} spx_outline;

/* Consumes nothing. The first stops at the first line of data, and the second goes on to the end of
 * the window. */
sprax_status spx_outline_text(spx_source *source, spx_outline *outline);
void spx_outline_window(const spx_source *source, spx_outline *outline);

/* Consumes the lines before the data, and refuses a file that has none. */
sprax_status spx_skip_to_data(spx_source *source, const spx_outline *outline);

/* Takes the next field off the front of a line, without blanks and quotes. */
spx_span spx_next_field(spx_span *line, char delimiter);

#endif
