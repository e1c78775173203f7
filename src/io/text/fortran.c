#include "io/text/fortran.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "io/reading.h"
#include "io/text/number.h"
#include "io/text/words.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_WIDTH = 100, MAX_REPEAT = 10000 };

/* The digits at *at, or `absent`. */
static int take_count(const char **at, int absent)
{
    int count = spx_is_digit(**at) ? 0 : absent;
    for (; spx_is_digit(**at); ++*at) count = (int)spx_min(count * 10 + (**at - '0'), MAX_REPEAT);
    return count;
}

/* One edit descriptor, with any repeats, scale and spacing around it: (3(1P,1X,ES24.16E3)).
 * The text is in lower case, with no blanks. */
static bool parse_format(const char *at, spx_fortran_format *format)
{
    *format = (spx_fortran_format){.repeat = 1};
    for (int descriptors = 0; *at;) {
        const int sign = *at == '-' ? -1 : 1;
        at += *at == '-';
        const int count = take_count(&at, 1);
        const char letter = *at++;
        if (letter == 'p') {
            format->scale = sign * count;
        } else if (letter == 'x') {
            format->width += count;
        } else if (letter == '(' || (letter && strchr("iedfg", letter))) {
            format->repeat = (int)spx_min((int64_t)format->repeat * count, MAX_REPEAT);
            if (letter == '(') continue;
            if (descriptors++ > 0) return false;
            at += *at == 's' || *at == 'n';
            format->width += take_count(&at, MAX_WIDTH + 1);
            if (*at == '.') at++, format->decimals = take_count(&at, 0);
            if (*at == 'e') at++, take_count(&at, 0);
            format->is_fixed_point = letter == 'f';
            if (letter == 'i') format->decimals = 0;
        } else if (letter != ',' && letter != ')') {
            return false;
        }
    }
    return format->repeat > 0 && format->width > 0 && format->width <= MAX_WIDTH &&
           format->decimals <= format->width;
}

sprax_status spx_fortran_format_next(const spx_source *source, spx_span *text,
                                     spx_fortran_format *format)
{
    *format = (spx_fortran_format){0};
    *text = spx_trim(*text);
    if (spx_is_empty(*text) || *text->begin != '(') return SPRAX_OK;
    const char *begin = text->begin;
    char plain[MAX_WIDTH] = "";
    int length = 0, depth = 0;
    do {
        const char c = *text->begin++;
        depth += (c == '(') - (c == ')');
        if (!spx_is_blank(c)) plain[length++] = (char)(c >= 'A' ? c | 0x20 : c);
    } while (depth > 0 && !spx_is_empty(*text) && length < MAX_WIDTH - 1);
    if (depth == 0 && parse_format(plain, format)) return SPRAX_OK;
    return spx_refuse(source, source->line, "the Fortran format '%s' is not understood",
                      spx_quote((spx_span){begin, text->begin}).text);
}

typedef struct {
    spx_source *source;
    spx_fortran_format format;
    const char *what;
    sprax_type real;
    int64_t most_index; /* 0 where the numbers are values */
    spx_span line;      /* what remains of it */
    int fields;         /* on it */
    int64_t width;      /* of the fields on the line before, if they were even */
    bool by_words;
    char field[MAX_WIDTH + 1];
} scanner;

/* Not every program keeps to the widths that it declares. A line that has just the right number
 * of separate numbers can mean nothing else. */
static bool has_separate_numbers(spx_span line, int expected)
{
    for (int found = 0;; found++) {
        const spx_span word = spx_next_word(&line);
        if (spx_is_empty(word)) return found == expected;
        double ignored = 0;
        if (word.end - word.begin > MAX_WIDTH ||
            spx_scan_real(SPRAX_DOUBLE, word.begin, word.end, &ignored) != word.end)
            return false;
    }
}

static sprax_status next_line(scanner *s, int64_t left)
{
    spx_source *source = s->source;
    if (s->format.repeat == 0) return spx_refuse(source, 4, "the %s have no format", s->what);
    SPX_TRY(spx_source_line(source, &s->line));
    s->fields = (int)spx_min(s->format.repeat, left);
    const bool cut_short =
        s->line.end == source->end && source->ended &&
        s->line.end - s->line.begin < s->fields * (s->width ? s->width : s->format.width);
    if (!s->line.begin || cut_short)
        return spx_refuse(source, 0, "ends among the %s: it may be truncated", s->what);
    const ptrdiff_t length = s->line.end - s->line.begin;
    s->width = length % s->fields == 0 ? spx_min(length / s->fields, s->format.width) : 0;
    return SPRAX_OK;
}

/* The field without its blanks, which Fortran ignores. */
static spx_span next_field(scanner *s)
{
    spx_span raw = {s->line.begin,
                    s->line.begin + spx_min(s->format.width, s->line.end - s->line.begin)};
    if (s->by_words) raw = spx_next_word(&s->line);
    s->line.begin = raw.end;
    char *end = s->field;
    for (const char *at = raw.begin; at < raw.end; at++)
        if (!spx_is_blank(*at)) *end++ = *at;
    *end = '\0';
    return (spx_span){s->field, end};
}

static bool scan_index(const scanner *s, spx_span field, const char **stop, int64_t *index)
{
    *stop = spx_scan_integer(field.begin, field.end, index);
    return *stop && --*index >= 0 && *index < s->most_index;
}

/* Writes out the point and the scale that the format implies for a number with no exponent. */
static spx_span make_explicit(spx_span field, spx_fortran_format format, char *text, size_t size)
{
    const char *digits = field.begin + (*field.begin == '-' || *field.begin == '+');
    if (digits[strspn(digits, "0123456789.")]) return field;
    const int shift = format.scale + (strchr(digits, '.') ? 0 : format.decimals);
    return (spx_span){text, text + spx_format(text, size, "%se%d", field.begin, -shift)};
}

/* Fortran always writes the point of an E field, so one without it comes from a program that may
 * not know that Fortran would imply one. */
static bool point_is_in_doubt(spx_span field, spx_fortran_format format)
{
    return !format.is_fixed_point && format.decimals > 0 && !strchr(field.begin, '.') &&
           field.begin[strspn(field.begin, "+-0")];
}

static sprax_status scan_field(scanner *s, void *to)
{
    const spx_source *source = s->source;
    const spx_span field = next_field(s);
    const char *stop = NULL;
    if (s->most_index > 0)
        return scan_index(s, field, &stop, to) && stop == field.end
                   ? SPRAX_OK
                   : spx_refuse(source, source->line,
                                "'%s', among the %s, is not a whole number from 1 to %" PRId64,
                                spx_quote(field).text, s->what, s->most_index);
    char text[MAX_WIDTH + SPX_NUMBER_ROOM];
    const spx_span number = make_explicit(field, s->format, text, sizeof text);
    if (spx_scan_real(s->real, number.begin, number.end, to) != number.end)
        return spx_refuse_number(source, source->line, s->real, field);
    if (!point_is_in_doubt(field, s->format)) return SPRAX_OK;
    return spx_refuse(
        source, source->line,
        "'%s' has no decimal point, so Fortran and C would read it differently: add one",
        spx_quote(field).text);
}

/* Whether the format adds nothing to what the number says. */
static bool is_explicit(spx_span number, spx_fortran_format format)
{
    const char *at = memchr(number.begin, '.', (size_t)(number.end - number.begin));
    if (!at || format.scale == 0) return at;
    for (at = number.end; spx_is_digit(at[-1]);) at--;
    return at[-1] != '.';
}

/* The usual line, in one pass: numbers that end where their fields do, or that blanks separate. */
static bool scan_plain_line(const scanner *s, bool by_words, char *to, size_t size)
{
    const ptrdiff_t width = s->format.width;
    spx_span rest = s->line;
    if (!by_words && rest.end - rest.begin < s->fields * width) return false;
    for (int k = 0; k < s->fields; k++, to += size) {
        const char *stop = NULL;
        if (!by_words) rest.end = rest.begin + width;
        while (rest.begin < rest.end && *rest.begin == ' ') rest.begin++;
        if (s->most_index > 0 ? !scan_index(s, rest, &stop, (int64_t *)to)
                              : !(stop = spx_scan_real(s->real, rest.begin, rest.end, to)) ||
                                    !is_explicit((spx_span){rest.begin, stop}, s->format))
            return false;
        if (stop < rest.end && !(by_words && *stop == ' ')) return false;
        rest.begin = stop;
    }
    return !by_words || spx_is_empty(spx_trim(rest));
}

/* *by_words says how the last plain line was laid out. Where both ways work, they agree. */
static sprax_status scan_line(scanner *s, char *to, size_t size, bool *by_words)
{
    for (int attempt = 0; attempt < 2; attempt++, *by_words = !*by_words)
        if (scan_plain_line(s, *by_words, to, size)) return SPRAX_OK;
    s->by_words = has_separate_numbers(s->line, s->fields);
    for (int k = 0; k < s->fields; k++) SPX_TRY(scan_field(s, to + k * size));
    return SPRAX_OK;
}

/* Each line is read into the array after what is kept so far. */
static sprax_status read_numbers(scanner s, int64_t count, spx_share kept, size_t size,
                                 void **array)
{
    const double numbers = (double)count;
    SPX_TRY(spx_check_promise(
        s.source, (spx_promise){s.source->line, numbers, numbers, numbers * (double)size}));
    char *to = *array = spx_alloc(kept.count + s.format.repeat, size);
    if (!to) return SPRAX_ERROR_MEMORY;
    bool by_words = false;
    for (int64_t k = 0, held = 0; k < count; k += s.fields) {
        SPX_TRY(next_line(&s, count - k));
        SPX_TRY(scan_line(&s, to + held * size, size, &by_words));
        const int64_t skipped = spx_min(spx_max(kept.first - k, 0), s.fields);
        if (skipped > 0) memmove(to, to + skipped * size, (size_t)(s.fields - skipped) * size);
        held = spx_min(held + s.fields - skipped, kept.count);
    }
    return SPRAX_OK;
}

sprax_status spx_fortran_read_indices(spx_source *source, spx_fortran_format format,
                                      const char *what, int64_t count, spx_share kept, int64_t most,
                                      int64_t **indices)
{
    if (count > 0 && most < 1)
        return spx_refuse(source, 3, "a matrix with no rows has no %s", what);
    void *array = NULL;
    const sprax_status status = read_numbers((scanner){source, format, what, .most_index = most},
                                             count, kept, sizeof **indices, &array);
    *indices = array;
    return status;
}

sprax_status spx_fortran_read_values(spx_source *source, spx_fortran_format format,
                                     const char *what, int64_t count, spx_share kept,
                                     sprax_type type, void **values)
{
    const sprax_type real = sprax_type_real(type);
    const int64_t parts = real == type ? 1 : 2;
    return read_numbers((scanner){source, format, what, .real = real}, parts * count,
                        (spx_share){parts * kept.first, parts * kept.count}, sprax_type_size(real),
                        values);
}
