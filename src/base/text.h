/* Growing text, and numbers as text whatever the locale. */
#ifndef SPX_BASE_TEXT_H
#define SPX_BASE_TEXT_H

#include <sprax/core.h>
#include <stdarg.h>

/* Start from {0}. A failed allocation sticks, and spx_text_finish reports it. */
typedef struct {
    char *data;
    size_t length, capacity;
    bool failed;
} spx_text;

void spx_text_add(spx_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void spx_text_add_list(spx_text *text, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* Hands over the text, for spx_free or sprax_text_destroy, and empties the buffer. */
sprax_status spx_text_finish(spx_text *text, char **finished);
void spx_text_discard(spx_text *text);

/* snprintf and vsnprintf with a decimal point. They return the length that was wanted. */
int spx_format(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int spx_format_list(char *buffer, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* A number that reads back exactly: in 15 digits or fewer where those will do. */
enum { SPX_NUMBER_SIZE = 32 };
void spx_format_number(char buffer[SPX_NUMBER_SIZE], double value);

/* The bytes of the UTF-8 character at `text`, or 0 where there is none. */
int spx_utf8_length(const char *text);

/* strtod with a decimal point. */
double spx_parse_double(const char *text, char **end);

#endif
