/* The library's own view of options. To add one, add a row to option_table.def. */
#ifndef SPX_BASE_OPTIONS_H
#define SPX_BASE_OPTIONS_H

#include <sprax/options.h>

typedef enum {
#define OPTION(id, name, kind, default_value, least, most, help) SPX_OPTION_##id,
#include "base/option_table.def"
#undef OPTION
    SPX_OPTION_COUNT
} spx_option;

/* These take real options, never NULL: resolve a caller's with sprax_options_create. */
bool spx_option_is_set(const sprax_options *options, spx_option id);
double spx_option_number(const sprax_options *options, spx_option id); /* NaN for "auto" */
int64_t spx_option_integer(const sprax_options *options, spx_option id, int64_t if_auto);
const char *spx_option_text(const sprax_options *options, spx_option id);
bool spx_option_is(const sprax_options *options, spx_option id, const char *value);

/* The real type that the `precision` option names. */
sprax_type spx_option_precision(const sprax_options *options);

/* New options holding just what was set with the prefix "inner.". */
sprax_status spx_options_inner(const sprax_options *options, sprax_options **inner);

/* Like sprax_options_parse, but an option that is set already stays as it is. */
sprax_status spx_options_suggest(sprax_options *options, const char *settings);

/* `over` if the program itself set this option there, else `under`. `over` may be NULL. */
const sprax_options *spx_options_prevailing(const sprax_options *over, const sprax_options *under,
                                            spx_option id);

/* Options with nothing set, not even from the environment. Shared, and never destroyed. */
const sprax_options *spx_options_default(void);

#endif
