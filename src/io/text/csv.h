/* Tables of comma-separated values with a header line (RFC 4180). */
#ifndef SPX_IO_TEXT_CSV_H
#define SPX_IO_TEXT_CSV_H

#include "base/text.h"

/* Each adds a cell, after a comma unless the line is new. NaN makes an empty cell. */
void spx_csv_add_text(spx_text *csv, const char *text);
void spx_csv_add_number(spx_text *csv, double value);

enum { SPX_CSV_COLUMNS = 256 };

/* What the numbers so far say of the decimal mark. */
typedef struct {
    char mark;
    bool is_certain; /* it cannot be one that groups thousands */
} spx_csv_decimals;

/* One line's cells, which point into the text that is being read. Start from {text, path}. */
typedef struct {
    char *rest;
    const char *path;
    int64_t line, lines_read;
    int count; /* 0 at the end of the text */
    const char *cell[SPX_CSV_COLUMNS];
    char separator; /* 0 stands for a comma */
    spx_csv_decimals *decimals;
} spx_csv_line;

/* Moves to the next line with a cell that is not empty. Blanks around a cell are dropped, and a
 * line may end in CR, LF or both. It overwrites the text. */
sprax_status spx_csv_next(spx_csv_line *line);

/* Hands `take` each line below the header, of which there must be one, and puts "PATH:LINE: "
 * before the message of a failure. The path "-" is standard input. Semicolons or tabs may stand
 * for the commas. */
typedef sprax_status (*spx_csv_taker)(void *data, const spx_csv_line *header,
                                      const spx_csv_line *line);
sprax_status spx_csv_read(const char *path, spx_csv_taker take, void *data);

/* The index of the column with this heading, or -1. */
int spx_csv_column(const spx_csv_line *header, const char *heading);

/* The cell under this heading, or "". */
const char *spx_csv_cell(const spx_csv_line *header, const spx_csv_line *line, const char *heading);

/* The same as a number, or NaN. */
double spx_csv_number(const spx_csv_line *header, const spx_csv_line *line, const char *heading);

/* For a taker: the same, refusing anything but a finite number. A file may have decimal commas. */
sprax_status spx_csv_need_number(const spx_csv_line *header, const spx_csv_line *line,
                                 const char *heading, double *value);

#endif
