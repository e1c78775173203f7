#include "io/csv.h"

#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "tune/document.h"

#include <math.h>
#include <string.h>

enum { LARGEST_FILE = 64 << 20 };

static void begin_cell(spx_text *csv)
{
    if (csv->length && csv->data[csv->length - 1] != '\n') spx_text_add(csv, ",");
}

void spx_csv_add_text(spx_text *csv, const char *text)
{
    begin_cell(csv);
    /* A spreadsheet would take the cell for a formula. */
    const bool is_formula = text[0] && strchr("=+-@\t\r", text[0]) && text[1];
    const char *quote = is_formula || !text[0] || strpbrk(text, ",\"\r\n") ? "\"" : "";
    spx_text_add(csv, "%s%s", quote, is_formula ? "'" : "");
    while (*text) {
        const int plain = (int)strcspn(text, "\"");
        spx_text_add(csv, "%.*s%s", plain, text, text[plain] ? "\"\"" : "");
        text += plain + (text[plain] != '\0');
    }
    spx_text_add(csv, "%s", quote);
}

void spx_csv_add_number(spx_text *csv, double value)
{
    char digits[SPX_NUMBER_SIZE] = "";
    if (isfinite(value)) spx_format_number(digits, value);
    begin_cell(csv);
    spx_text_add(csv, "%s", digits);
}

/* Ends the cell in place, without its quotes. Returns what ended it, or '"' for an open quote. */
static char cut_cell(spx_csv_line *line)
{
    char *to = line->rest, *kept = to, *from = to + strspn(to, " \t");
    bool quoted = false;
    for (; *from && (quoted || !strchr(",\r\n", *from)); from++) {
        line->lines_read += *from == '\n';
        if (*from == '"' && quoted && from[1] == '"')
            *to++ = *from++;
        else if (*from == '"')
            quoted = !quoted;
        else
            *to++ = *from;
        if (quoted || (*from != ' ' && *from != '\t')) kept = to;
    }
    from += from[0] == '\r' && from[1] == '\n';
    const char end = *from;
    line->rest = from + (end != '\0');
    line->lines_read += end == '\n' || end == '\r';
    *kept = '\0';
    return (char)(quoted ? '"' : end);
}

sprax_status spx_csv_next(spx_csv_line *line)
{
    char end = '\0';
    for (bool blank = true; blank && end != '"' && end != ',';) {
        line->line = line->lines_read + 1;
        line->count = 0;
        if (!*line->rest) return SPRAX_OK;
        for (end = ','; end == ',' && line->count < SPX_CSV_COLUMNS; line->count++) {
            line->cell[line->count] = line->rest;
            end = cut_cell(line);
            blank = blank && !line->cell[line->count][0];
        }
    }
    if (end == ',')
        return sprax_fail(SPRAX_ERROR_INPUT, "%s:%lld: has more than %d columns", line->path,
                          (long long)line->line, SPX_CSV_COLUMNS);
    if (end == '"')
        return sprax_fail(SPRAX_ERROR_INPUT, "%s:%lld: a quote is not closed", line->path,
                          (long long)line->line);
    return SPRAX_OK;
}

/* Spreadsheets end lines with empty cells, which do not count. */
static sprax_status next_trimmed(spx_csv_line *line, int least)
{
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(spx_csv_next(line));
    while (line->count > least && !line->cell[line->count - 1][0]) line->count--;
    return SPRAX_OK;
}

static sprax_status take_lines(spx_csv_line line, spx_csv_taker take, void *data)
{
    SPX_TRY(next_trimmed(&line, 0));
    const spx_csv_line header = line;
    for (int c = 0; c < header.count; c++)
        if (header.cell[c][0] && spx_csv_column(&header, header.cell[c]) != c)
            return sprax_fail(SPRAX_ERROR_INPUT, "%s:%lld: two columns are named '%.40s'",
                              line.path, (long long)line.line, header.cell[c]);
    SPX_TRY(next_trimmed(&line, header.count));
    if (!line.count)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s: needs a header and a line below it", line.path);
    while (line.count) {
        const sprax_status status =
            line.count == header.count
                ? take(data, &header, &line)
                : sprax_fail(SPRAX_ERROR_INPUT, "has %d columns, but the header has %d", line.count,
                             header.count);
        if (status != SPRAX_OK)
            return spx_fail_within(status, "%s:%lld", line.path, (long long)line.line);
        SPX_TRY(next_trimmed(&line, header.count));
    }
    return SPRAX_OK;
}

sprax_status spx_csv_read(const char *path, spx_csv_taker take, void *data)
{
    char *text = NULL;
    SPX_TRY(spx_read_text(path, LARGEST_FILE, &text));
    const sprax_status status = take_lines((spx_csv_line){.rest = text, .path = path}, take, data);
    spx_free(text);
    return status;
}

int spx_csv_column(const spx_csv_line *header, const char *heading)
{
    for (int c = 0; c < header->count; c++)
        if (strcmp(header->cell[c], heading) == 0) return c;
    return -1;
}

const char *spx_csv_cell(const spx_csv_line *header, const spx_csv_line *line, const char *heading)
{
    const int c = spx_csv_column(header, heading);
    return c >= 0 && c < line->count ? line->cell[c] : "";
}

double spx_csv_number(const spx_csv_line *header, const spx_csv_line *line, const char *heading)
{
    const char *cell = spx_csv_cell(header, line, heading);
    char *end = NULL;
    const double value = spx_parse_double(cell, &end);
    return end == cell || *end ? NAN : value;
}

sprax_status spx_csv_need_number(const spx_csv_line *header, const spx_csv_line *line,
                                 const char *heading, double *value)
{
    *value = spx_csv_number(header, line, heading);
    if (isfinite(*value)) return SPRAX_OK;
    if (spx_csv_column(header, heading) < 0)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the header, whose names commas must separate, has no column '%.40s'",
                          heading);
    return sprax_fail(SPRAX_ERROR_INPUT, "%.40s is '%.40s', which is not a finite number", heading,
                      spx_csv_cell(header, line, heading));
}
