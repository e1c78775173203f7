#include "io/text/csv.h"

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

/* Ends the cell in place, without its quotes. Returns what ended it: ',' for any separator, and '"'
 * for an open quote. */
static char cut_cell(spx_csv_line *line)
{
    const char ends[] = {(char)(line->separator ? line->separator : ','), '\r', '\n', '\0'};
    char *to = line->rest, *kept = to, *from = to + strspn(to, *ends == '\t' ? " " : " \t");
    bool quoted = false;
    for (; *from && (quoted || !strchr(ends, *from)); from++) {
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
    return (char)(quoted ? '"' : end == *ends ? ',' : end);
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

/* The header tells, or else Excel's line "sep=;" before it. Tabs may merely pad the names. */
static void find_separator(spx_csv_line *line)
{
    const char *at = line->rest + strspn(line->rest, " \t\r\n");
    if (strncmp(line->rest, "sep=", 4) == 0 && strcspn(at, "\r\n") == 5) {
        line->separator = at[4];
        line->rest += 5;
        return;
    }
    int commas = 0, semicolons = 0, tabs = 0;
    for (bool quoted = false; *at && (quoted || !strchr("\r\n", *at)); at++) {
        quoted ^= *at == '"';
        commas += !quoted && *at == ',';
        semicolons += !quoted && *at == ';';
        tabs += !quoted && *at == '\t';
    }
    line->separator = (char)(semicolons > commas ? ';' : tabs && !commas ? '\t' : ',');
}

sprax_status spx_csv_read(const char *path, spx_csv_taker take, void *data)
{
    char *text = NULL;
    SPX_TRY(spx_read_text(path, LARGEST_FILE, &text));
    spx_csv_decimals decimals = {0};
    spx_csv_line line = {.rest = text, .path = path, .decimals = &decimals};
    find_separator(&line);
    const sprax_status status = take_lines(line, take, data);
    spx_free(text);
    if (status != SPRAX_OK || !decimals.mark || decimals.is_certain) return status;
    return sprax_fail(SPRAX_ERROR_INPUT,
                      "%s: numbers such as 1%c234 may have decimals or thousands: save them "
                      "without grouping, or with another count of decimals",
                      path, decimals.mark);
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

static double number_in(const char *cell)
{
    char *end = NULL;
    const double value = spx_parse_double(cell, &end);
    return end == cell || *end ? NAN : value;
}

double spx_csv_number(const spx_csv_line *header, const spx_csv_line *line, const char *heading)
{
    return number_in(spx_csv_cell(header, line, heading));
}

static double number_with_either_mark(const char *cell)
{
    char copy[64];
    const char *comma = strchr(cell, ',');
    if (!comma || strlen(cell) >= sizeof copy) return number_in(cell);
    spx_format(copy, sizeof copy, "%.*s.%s", (int)(comma - cell), cell, comma + 1);
    return number_in(copy);
}

/* Where semicolons separate the cells, a point may group thousands. Elsewhere a comma may. */
static sprax_status note_mark(const spx_csv_line *line, const char *heading, const char *cell)
{
    static const char digits[] = "0123456789";
    spx_csv_decimals *seen = line->decimals;
    const char *mark = strpbrk(cell, ".,"), *first = cell + strspn(cell, "+-");
    if (!mark) return SPRAX_OK;
    if (seen->mark && seen->mark != *mark)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "%.40s is '%.40s', but an earlier number has '%c': use one decimal "
                          "mark, and do not group thousands",
                          heading, cell, seen->mark);
    const bool may_group = *mark == (line->separator == ';' ? '.' : ',') && mark > first &&
                           mark - first <= 3 && *first != '0' && strspn(mark + 1, digits) == 3 &&
                           !mark[4];
    *seen = (spx_csv_decimals){*mark, seen->is_certain || !may_group};
    return SPRAX_OK;
}

sprax_status spx_csv_need_number(const spx_csv_line *header, const spx_csv_line *line,
                                 const char *heading, double *value)
{
    const char *cell = spx_csv_cell(header, line, heading);
    *value = number_with_either_mark(cell);
    if (isfinite(*value)) return note_mark(line, heading, cell);
    if (spx_csv_column(header, heading) < 0)
        return sprax_fail(SPRAX_ERROR_INPUT, "the header has no column '%.40s'", heading);
    return sprax_fail(SPRAX_ERROR_INPUT, "%.40s is '%.40s', which is not a finite number", heading,
                      cell);
}
