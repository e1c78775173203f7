#include "base/json.h"

#include <inttypes.h>
#include <math.h>

static void add_quoted(spx_text *json, const char *value)
{
    spx_text_add(json, "\"");
    while (*value) {
        int plain = 0;
        while ((unsigned char)value[plain] >= ' ' && value[plain] != '"' && value[plain] != '\\' &&
               spx_utf8_length(value + plain))
            plain += spx_utf8_length(value + plain);
        spx_text_add(json, "%.*s", plain, value);
        value += plain;
        if (!*value) break;
        /* File names are any bytes, and JSON is Unicode. */
        spx_text_add(json, "\\u%04x", spx_utf8_length(value) ? (unsigned)*value : 0xFFFDU);
        value++;
    }
    spx_text_add(json, "\"");
}

static void begin_value(spx_text *json, const char *key)
{
    const char *last = json->length ? &json->data[json->length - 1] : "[";
    if (*last != '{' && *last != '[') spx_text_add(json, ", ");
    if (!key) return;
    add_quoted(json, key);
    spx_text_add(json, ": ");
}

void spx_json_open(spx_text *json, const char *key, char bracket)
{
    begin_value(json, key);
    spx_text_add(json, "%c", bracket);
}

void spx_json_close(spx_text *json, char bracket)
{
    spx_text_add(json, "%c", bracket);
}

void spx_json_string(spx_text *json, const char *key, const char *value)
{
    begin_value(json, key);
    add_quoted(json, value);
}

void spx_json_integer(spx_text *json, const char *key, int64_t value)
{
    begin_value(json, key);
    spx_text_add(json, "%" PRId64, value);
}

void spx_json_number(spx_text *json, const char *key, double value)
{
    char digits[SPX_NUMBER_SIZE] = "null";
    if (isfinite(value)) spx_format_number(digits, value);
    begin_value(json, key);
    spx_text_add(json, "%s", digits);
}

void spx_json_bool(spx_text *json, const char *key, bool value)
{
    begin_value(json, key);
    spx_text_add(json, "%s", value ? "true" : "false");
}
