#include "io/text/outline.h"

#include "base/status.h"
#include "io/text/number.h"
#include "io/text/words.h"

#include <string.h>

static const char *find(spx_span text, char c)
{
    return spx_is_empty(text) ? NULL : memchr(text.begin, c, (size_t)(text.end - text.begin));
}

spx_span spx_next_field(spx_span *line, char delimiter)
{
    spx_span field;
    if (delimiter) {
        const char *stop = find(*line, delimiter);
        field = spx_trim((spx_span){line->begin, stop ? stop : line->end});
        line->begin = stop ? stop + 1 : line->end;
    } else {
        field = spx_next_word(line);
    }
    if (field.end - field.begin >= 2 && *field.begin == '"' && field.end[-1] == '"')
        return (spx_span){field.begin + 1, field.end - 1};
    return field;
}

static int64_t count_fields(spx_span line, char delimiter)
{
    int64_t count = 0;
    for (; !spx_is_empty(line); count++) spx_next_field(&line, delimiter);
    return count;
}

/* In "1 2 0,5" the comma belongs to a number. */
static char delimiter_of(spx_span line)
{
    if (find(line, ';')) return ';';
    if (!find(line, ',')) return 0;
    while (!spx_is_empty(line))
        if (count_fields(spx_next_field(&line, ','), 0) > 1) return 0;
    return ',';
}

/* Names start with a letter, and are not how programs spell a missing number. */
static bool is_heading(spx_span line, char delimiter)
{
    while (!spx_is_empty(line)) {
        const spx_span name = spx_next_field(&line, delimiter);
        const int initial = spx_is_empty(name) ? 0 : *name.begin | 0x20;
        if (initial < 'a' || initial > 'z' ||
            spx_word_among(name, "nan inf infinity na n/a null none"))
            return false;
    }
    return true;
}

/* Either a decimal comma, or commas between thousands. */
static bool could_be_one_number(spx_span line)
{
    const char *comma = find(line, ','), *point = find(line, '.');
    if (!comma) return true;
    if (count_fields(line, 0) > 1 || (point && point < comma)) return false;
    if (!point && !find((spx_span){comma + 1, line.end}, ','))
        return comma + 1 < line.end && spx_is_digit(comma[1]);
    const char *end = point ? point : line.end;
    for (const char *at = comma; at < end; at++)
        if ((end - at) % 4 == 0 ? *at != ',' : !spx_is_digit(*at)) return false;
    return true;
}

/* Leaves `first` empty where the window ends before a whole line of data. */
static void look(const spx_source *source, bool at_all_lines, spx_outline *outline)
{
    spx_source preview = spx_source_preview(source);
    while (!source->ended && preview.end > preview.at && preview.end[-1] != '\n') preview.end--;
    *outline = (spx_outline){.preamble = {preview.at, preview.at}};
    spx_span line;
    while (spx_next_content(&preview, &line) == SPRAX_OK && line.begin) {
        if (outline->lines == 0) {
            outline->delimiter = delimiter_of(line);
            if (spx_is_empty(outline->heading)) outline->preamble.end = line.begin;
            if (spx_is_empty(outline->heading) && is_heading(line, outline->delimiter)) {
                outline->heading = line;
                continue;
            }
            outline->first = line;
            outline->first_line = preview.line;
            outline->fields = count_fields(line, outline->delimiter);
        }
        outline->lines++;
        outline->like_first += count_fields(line, outline->delimiter) == outline->fields;
        outline->comma_parts += outline->delimiter == ',' && could_be_one_number(line);
        if (!at_all_lines) break;
    }
}

void spx_outline_window(const spx_source *source, spx_outline *outline)
{
    look(source, true, outline);
}

sprax_status spx_outline_text(spx_source *source, spx_outline *outline)
{
    for (;;) {
        look(source, false, outline);
        if (outline->lines > 0 || source->ended) return SPRAX_OK;
        SPX_TRY(spx_source_fill(source, 2 * (size_t)spx_source_at_hand(source) + 1));
    }
}

sprax_status spx_skip_to_data(spx_source *source, const spx_outline *outline)
{
    if (outline->lines == 0)
        return spx_refuse(source, 0, "holds no numbers, and is of no known format");
    if (!spx_is_empty(outline->heading) &&
        count_fields(outline->heading, outline->delimiter) != outline->fields)
        return spx_refuse(source, outline->first_line,
                          "the line does not have one field for each name in the heading '%s'",
                          spx_quote(outline->heading).text);
    for (spx_span line; source->line + 1 < outline->first_line;)
        SPX_TRY(spx_source_line(source, &line));
    return SPRAX_OK;
}
