/* The one JSON object that --json prints. */
#include "cli.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static int depth;
static bool needs_comma;

/* The length of the UTF-8 character at `text` (RFC 3629), or 0 where there is none. */
static int character_length(const unsigned char *text)
{
    const int lead = text[0];
    if (lead < 0x80) return 1;
    if (lead < 0xC2 || lead > 0xF4) return 0;
    const int least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const int most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (text[1] < least || text[1] > most) return 0;
    const int length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    for (int i = 2; i < length; i++)
        if ((text[i] & 0xC0) != 0x80) return 0;
    return length;
}

/* File names are any bytes, and JSON is Unicode. */
static void print_string(const char *text)
{
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const int length = character_length(at);
        if (length == 0 || *at < ' ')
            printf("\\u%04x", length ? *at : 0xFFFD);
        else
            printf("%s%.*s", *at == '"' || *at == '\\' ? "\\" : "", length, (const char *)at);
        at += length ? length : 1;
    }
    putchar('"');
}

void cli_json_value(const char *key, const char *json)
{
    if (needs_comma) fputs(", ", stdout);
    needs_comma = true;
    if (key) print_string(key);
    printf("%s%s", key ? ": " : "", json);
}

void cli_json_open(const char *key, char bracket)
{
    cli_json_value(key, (char[]){bracket, '\0'});
    needs_comma = false;
    depth++;
}

void cli_json_close(char bracket)
{
    putchar(bracket);
    needs_comma = --depth > 0;
    if (depth == 0) putchar('\n');
}

void cli_json_string(const char *key, const char *value)
{
    cli_json_value(key, value ? "" : "null");
    if (value) print_string(value);
}

void cli_json_integer(const char *key, int64_t value)
{
    cli_json_value(key, "");
    printf("%" PRId64, value);
}

void cli_json_number(const char *key, double value)
{
    char text[32] = "null";
    for (int digits = 15; digits <= 17 && isfinite(value); digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value) break;
    }
    cli_json_value(key, text);
}

void cli_json_bool(const char *key, bool value)
{
    cli_json_value(key, value ? "true" : "false");
}
