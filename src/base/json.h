/* Writing JSON. Inside an object each value has a key; elsewhere the key is NULL. */
#ifndef SPX_BASE_JSON_H
#define SPX_BASE_JSON_H

#include "base/text.h"

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void spx_json_open(spx_text *json, const char *key, char bracket);
void spx_json_close(spx_text *json, char bracket);

void spx_json_string(spx_text *json, const char *key, const char *value);
void spx_json_integer(spx_text *json, const char *key, int64_t value);
void spx_json_number(spx_text *json, const char *key, double value); /* null unless finite */
void spx_json_bool(spx_text *json, const char *key, bool value);

#endif
