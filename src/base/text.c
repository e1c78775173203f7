#include "base/text.h"
#include "base/memory.h"

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static locale_t plain;

static void make_plain_locale(void)
{
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

/* Switches this thread to the C locale, and returns the one to switch back to. */
static locale_t use_plain_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_plain_locale);
    return uselocale(plain);
}

int spx_format_list(char *buffer, size_t size, const char *format, va_list arguments)
{
    const locale_t callers = use_plain_locale();
    const int length = vsnprintf(buffer, size, format, arguments);
    uselocale(callers);
    return length;
}

int spx_format(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = spx_format_list(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

void spx_format_number(char buffer[SPX_NUMBER_SIZE], double value)
{
    spx_format(buffer, SPX_NUMBER_SIZE, "%.15g", value);
    if (spx_parse_double(buffer, NULL) != value)
        spx_format(buffer, SPX_NUMBER_SIZE, "%.17g", value);
}

double spx_parse_double(const char *text, char **end)
{
    const locale_t callers = use_plain_locale();
    const double number = strtod(text, end);
    uselocale(callers);
    return number;
}

/* Appends if there is room, and returns the length either way. */
static size_t try_adding(spx_text *text, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    char *end = text->data ? text->data + text->length : NULL;
    const int length = spx_format_list(end, text->capacity - text->length, format, copy);
    va_end(copy);
    return length < 0 ? 0 : (size_t)length;
}

void spx_text_add_list(spx_text *text, const char *format, va_list arguments)
{
    enum { LEAST_CAPACITY = 256 };
    if (text->failed) return;
    const size_t length = text->length + try_adding(text, format, arguments);
    if (length >= text->capacity) {
        const size_t capacity = 2 * length + LEAST_CAPACITY;
        char *grown = spx_resize(text->data, (int64_t)capacity, 1);
        text->failed = !grown;
        if (!grown) return;
        text->data = grown;
        text->capacity = capacity;
        try_adding(text, format, arguments);
    }
    text->length = length;
}

void spx_text_add(spx_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    spx_text_add_list(text, format, arguments);
    va_end(arguments);
}

sprax_status spx_text_finish(spx_text *text, char **finished)
{
    if (!text->data) spx_text_add(text, "%s", "");
    if (text->failed) spx_text_discard(text);
    *finished = text->data;
    *text = (spx_text){0};
    return *finished ? SPRAX_OK : spx_fail_memory();
}

void spx_text_discard(spx_text *text)
{
    spx_free(text->data);
    *text = (spx_text){0};
}

void sprax_text_destroy(char **text)
{
    if (!text) return;
    spx_free(*text);
    *text = NULL;
}

int spx_utf8_length(const char *text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000}; /* below these it is overlong */
    const int length = __builtin_clz(~((uint32_t)(unsigned char)*text << 24));
    if (length < 2 || length > 4) return length == 0;
    uint32_t code = (unsigned char)*text & (0x7FU >> length);
    for (int k = 1; k < length; k++) {
        if (((unsigned char)text[k] >> 6) != 2) return 0;
        code = code << 6 | ((unsigned char)text[k] & 0x3FU);
    }
    const bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < least[length] || code > 0x10FFFF || is_surrogate ? 0 : length;
}
