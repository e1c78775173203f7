#include "io/text/words.h"

#include "base/status.h"
#include "io/text/number.h"

#include <string.h>

spx_span spx_span_of(const char *text)
{
    return (spx_span){text, text + strlen(text)};
}

spx_span spx_trim(spx_span text)
{
    while (text.begin < text.end && spx_is_blank(*text.begin)) text.begin++;
    while (text.end > text.begin && spx_is_blank(text.end[-1])) text.end--;
    return text;
}

spx_span spx_next_word(spx_span *rest)
{
    while (rest->begin < rest->end && spx_is_blank(*rest->begin)) rest->begin++;
    const char *begin = rest->begin;
    while (rest->begin < rest->end && !spx_is_blank(*rest->begin)) rest->begin++;
    return (spx_span){begin, rest->begin};
}

spx_span spx_without_comment(spx_span line)
{
    /* A mark that touches a number, as in 50%, starts no comment. */
    const char *at = line.begin;
    while (at < line.end &&
           !(spx_starts_comment(at, line.end) && (at == line.begin || spx_is_blank(at[-1]))))
        at++;
    return spx_trim((spx_span){line.begin, at});
}

/* Not tolower: in a Turkish locale, that does not take 'I' to 'i'. */
static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool spx_same_word(spx_span a, spx_span b)
{
    while (a.begin < a.end && b.begin < b.end && lower_case(*a.begin) == lower_case(*b.begin))
        a.begin++, b.begin++;
    return spx_is_empty(a) && spx_is_empty(b);
}

bool spx_word_is(spx_span word, const char *text)
{
    return spx_same_word(word, spx_span_of(text));
}

bool spx_word_among(spx_span word, const char *blank_separated)
{
    for (spx_span rest = spx_span_of(blank_separated); !spx_is_empty(rest);)
        if (spx_same_word(word, spx_next_word(&rest))) return true;
    return false;
}

bool spx_span_contains(spx_span text, const char *part)
{
    const spx_span sought = spx_span_of(part);
    const ptrdiff_t length = sought.end - sought.begin;
    for (const char *at = text.begin; at && text.end - at >= length; at++)
        if (spx_same_word((spx_span){at, at + length}, sought)) return true;
    return false;
}

bool spx_is_spreadsheet_error(spx_span text)
{
    const char *at = text.begin;
    while (at < text.end && !strchr(" \t\r\n,;", *at)) at++;
    return spx_word_among((spx_span){text.begin, at},
                          "#N/A #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL! #SPILL! #CALC!");
}

int spx_scan_counts(spx_span text, int most, int64_t *counts)
{
    for (int found = 0;; found++) {
        const spx_span word = spx_next_word(&text);
        if (spx_is_empty(word)) return found;
        if (found == most || spx_scan_integer(word.begin, word.end, &counts[found]) != word.end ||
            counts[found] < 0)
            return -1;
    }
}

sprax_status spx_next_content(spx_source *source, spx_span *line)
{
    do {
        SPX_TRY(spx_source_line(source, line));
        *line = spx_without_comment(*line);
    } while (line->begin && spx_is_empty(*line));
    return SPRAX_OK;
}

spx_quotation spx_quote(spx_span text)
{
    spx_quotation quotation = {{0}};
    size_t length = 0;
    for (; text.begin < text.end && length < sizeof quotation.text - sizeof "..."; text.begin++) {
        const char c = *text.begin;
        quotation.text[length++] = (char)(c >= ' ' && c <= '~' ? c : c == '\t' ? ' ' : '?');
    }
    if (!spx_is_empty(text)) memcpy(quotation.text + length, "...", sizeof "...");
    return quotation;
}

sprax_status spx_refuse_number(const spx_source *source, int64_t line, sprax_type real,
                               spx_span word)
{
    const spx_quotation value = spx_quote(word);
    if (spx_is_empty(word)) return spx_refuse(source, line, "a value is missing");
    if (spx_spells_non_finite(real, word.begin, word.end))
        return spx_refuse(source, line, "the value '%s' is not finite as a %s", value.text,
                          sprax_type_name(real));
    return spx_refuse(source, line, "the value '%s' is not a number%s", value.text,
                      strchr(value.text, ',') ? ": write it with a decimal point and no comma"
                                              : "");
}

spx_span spx_extension(spx_span path)
{
    const char *at = path.end;
    while (at > path.begin && at[-1] != '.' && at[-1] != '/') at--;
    return (spx_span){at > path.begin && at[-1] == '.' ? at : path.end, path.end};
}

spx_span spx_uncompressed_name(const char *path)
{
    spx_span name = spx_span_of(path);
    const spx_span extension = spx_extension(name);
    if (spx_word_among(extension, "gz bz2 xz zst")) name.end = extension.begin - 1;
    return name;
}
