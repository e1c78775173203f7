/* Options: named settings, the same in C, on the command line and in Python.
 *
 * A value that the program sets wins over one in the SPRAX_OPTIONS environment variable, which
 * wins over the default. Handles copy the options they are given. */
#ifndef SPRAX_OPTIONS_H
#define SPRAX_OPTIONS_H

#include <sprax/core.h>

typedef struct sprax_options sprax_options;

/* Starts from `base`, or for NULL from the defaults and SPRAX_OPTIONS. */
SPRAX_API sprax_status sprax_options_create(const sprax_options *base, sprax_options **options);
SPRAX_API void sprax_options_destroy(sprax_options **options);

/* In a name, '-' and '_' are the same. The prefix "inner." addresses the solver that serves as
 * this one's preconditioner. A refused value leaves the options as they were. */
SPRAX_API sprax_status sprax_options_set(sprax_options *options, const char *name,
                                         const char *value);
SPRAX_API sprax_status sprax_options_set_number(sprax_options *options, const char *name,
                                                double value);

/* Sets each NAME=VALUE of a list separated by spaces or commas. A value may be quoted. */
SPRAX_API sprax_status sprax_options_parse(sprax_options *options, const char *settings);

/* The value as text, valid until it is next set; NULL for an unknown name. */
SPRAX_API const char *sprax_options_get(const sprax_options *options, const char *name);

typedef struct {
    const char *name;
    const char *kind; /* "integer", "number", "text", or the choices as "a|b|c" */
    const char *default_value;
    const char *help;
} sprax_option_info;

/* The option table, row by row; NULL past the last. */
SPRAX_API const sprax_option_info *sprax_option_at(int index);

#endif
