#include "io/csv.h"

#include <math.h>
#include <string.h>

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
    char *to = line->rest, *from = line->rest;
    bool quoted = false;
    for (; *from && (quoted || (*from != ',' && *from != '\n')); from++) {
        line->lines_read += *from == '\n';
        if (*from == '"' && quoted && from[1] == '"')
            *to++ = *from++;
        else if (*from == '"')
            quoted = !quoted;
        else if (quoted || *from != '\r')
            *to++ = *from;
    }
    const char end = *from;
    line->rest = from + (end != '\0');
    line->lines_read += end == '\n';
    *to = '\0';
    return (char)(quoted ? '"' : end);
}

sprax_status spx_csv_next(spx_csv_line *line)
{
    for (; *line->rest == '\n' || *line->rest == '\r'; line->rest++)
        line->lines_read += *line->rest == '\n';
    line->line = line->lines_read + 1;
    line->count = 0;
    char end = *line->rest ? ',' : '\0';
    while (end == ',' && line->count < SPX_CSV_COLUMNS) {
        line->cell[line->count++] = line->rest;
        end = cut_cell(line);
    }
    if (end == ',')
        return sprax_fail(SPRAX_ERROR_INPUT, "%s:%lld: has more than %d columns", line->path,
                          (long long)line->line, SPX_CSV_COLUMNS);
    if (end == '"')
        return sprax_fail(SPRAX_ERROR_INPUT, "%s:%lld: a quote is not closed", line->path,
                          (long long)line->line);
    return SPRAX_OK;
}

const char *spx_csv_cell(const spx_csv_line *header, const spx_csv_line *line, const char *heading)
{
    for (int c = 0; c < header->count && c < line->count; c++)
        if (strcmp(header->cell[c], heading) == 0) return line->cell[c];
    return "";
}

double spx_csv_number(const spx_csv_line *header, const spx_csv_line *line, const char *heading)
{
    const char *cell = spx_csv_cell(header, line, heading);
    char *end = NULL;
    const double value = spx_parse_double(cell, &end);
    return end == cell || *end ? NAN : value;
}
