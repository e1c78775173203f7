#include "base/options.h"
#include "base/cpu.h"
#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_NESTING = 8 };

static const char inner_prefix[] = "inner.";

static const struct {
    sprax_option_info info;
    double least, most;
} table[SPX_OPTION_COUNT] = {
#define OPTION(id, name, kind, default_value, least, most, help)                                   \
    {{name, kind, default_value, help}, least, most},
#include "base/option_table.def"
#undef OPTION
};

typedef struct {
    char *text; /* NULL where not set */
    double number;
    bool from_environment;
} setting;

struct sprax_options {
    setting value[SPX_OPTION_COUNT];
    sprax_options *inner;
};

static sprax_options defaults;

static void parse_defaults(void)
{
    for (int id = 0; id < SPX_OPTION_COUNT; id++) {
        const char *text = table[id].info.default_value;
        defaults.value[id].number = strcmp(text, "auto") == 0 ? NAN : spx_parse_double(text, NULL);
    }
}

const sprax_options *spx_options_default(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, parse_defaults);
    return &defaults;
}

const sprax_option_info *sprax_option_at(int index)
{
    return index >= 0 && index < SPX_OPTION_COUNT ? &table[index].info : NULL;
}

/* On failure *copy holds a part, for the caller to destroy. */
static sprax_status copy_into(const sprax_options *from, sprax_options **copy)
{
    for (; from; from = from->inner, copy = &(*copy)->inner) {
        *copy = spx_alloc_zeroed(1, sizeof **copy);
        if (!*copy) return SPRAX_ERROR_MEMORY;
        for (int id = 0; id < SPX_OPTION_COUNT; id++) {
            setting *to = &(*copy)->value[id];
            *to = from->value[id];
            if (!to->text) continue;
            to->text = spx_duplicate_text(to->text);
            if (!to->text) return SPRAX_ERROR_MEMORY;
        }
    }
    return SPRAX_OK;
}

static sprax_status read_environment(sprax_options *options)
{
    const char *settings = getenv("SPRAX_OPTIONS");
    if (!settings) return SPRAX_OK;
    const sprax_status status = sprax_options_parse(options, settings);
    if (status != SPRAX_OK) return spx_fail_within(status, "SPRAX_OPTIONS");
    for (int id = 0; id < SPX_OPTION_COUNT; id++) options->value[id].from_environment = true;
    return SPRAX_OK;
}

sprax_status sprax_options_create(const sprax_options *base, sprax_options **options)
{
    if (!options) return spx_fail_null("options");
    *options = NULL;
    sprax_status status = copy_into(base ? base : spx_options_default(), options);
    if (status == SPRAX_OK && !base) status = read_environment(*options);
    if (status != SPRAX_OK) sprax_options_destroy(options);
    return status;
}

sprax_status spx_options_inner(const sprax_options *options, sprax_options **inner)
{
    return sprax_options_create(options->inner ? options->inner : spx_options_default(), inner);
}

void sprax_options_destroy(sprax_options **options)
{
    while (options && *options) {
        sprax_options *outer = *options;
        *options = outer->inner;
        for (int id = 0; id < SPX_OPTION_COUNT; id++)
            if (outer->value[id].text) spx_free(outer->value[id].text);
        spx_free(outer);
    }
}

static bool same_name(const char *typed, const char *name)
{
    for (; *name && (*typed == *name || (*typed == '-' && *name == '_')); name++) typed++;
    return !*typed && !*name;
}

/* The option's row, or -1; and how many times its name says "inner.". */
static int find(const char *name, int *depth)
{
    const size_t prefix = strlen(inner_prefix);
    for (*depth = 0; strncmp(name, inner_prefix, prefix) == 0; name += prefix) ++*depth;
    for (int id = 0; id < SPX_OPTION_COUNT; id++)
        if (same_name(name, table[id].info.name)) return id;
    return -1;
}

static sprax_status refuse_name(const char *name)
{
    int nearest = 0;
    size_t longest = 0;
    for (int id = 0; id < SPX_OPTION_COUNT; id++) {
        const char *known = table[id].info.name;
        size_t shared = 0;
        while (name[shared] && name[shared] == known[shared]) shared++;
        if (strstr(known, name)) shared = strlen(name);
        if (shared <= longest) continue;
        longest = shared;
        nearest = id;
    }
    if (longest < 3) return sprax_fail(SPRAX_ERROR_INPUT, "unknown option '%s'", name);
    return sprax_fail(SPRAX_ERROR_INPUT, "unknown option '%s': did you mean '%s'?", name,
                      table[nearest].info.name);
}

static sprax_status read_number(int id, const char *value, double *number)
{
    const sprax_option_info *info = &table[id].info;
    const bool whole = strcmp(info->kind, "integer") == 0;
    char *end = NULL;
    *number = NAN;
    if (strcmp(value, "auto") == 0 && strcmp(info->default_value, "auto") == 0) return SPRAX_OK;
    *number = spx_parse_double(value, &end);
    if (end == value || *end || !isfinite(*number) || (whole && *number != floor(*number)))
        return sprax_fail(SPRAX_ERROR_INPUT, "%s must be %s, not '%s'", info->name,
                          whole ? "a whole number" : "a finite number", value);
    const bool low = *number < table[id].least;
    if (low || *number > table[id].most)
        return sprax_fail(SPRAX_ERROR_INPUT, "%s must be at %s %g, not %s", info->name,
                          low ? "least" : "most", low ? table[id].least : table[id].most, value);
    return SPRAX_OK;
}

static sprax_status check_choice(int id, const char *value)
{
    const sprax_option_info *info = &table[id].info;
    for (const char *choice = info->kind; *choice; choice += *choice == '|') {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(value) && strncmp(choice, value, length) == 0) return SPRAX_OK;
        choice += length;
    }
    return sprax_fail(SPRAX_ERROR_INPUT, "%s must be one of %s, not '%s'", info->name, info->kind,
                      value);
}

static sprax_status check_value(int id, const char *value, double *number)
{
    const char *kind = table[id].info.kind;
    if (strcmp(kind, "text") == 0) return SPRAX_OK;
    if (!strchr(kind, '|')) return read_number(id, value, number);
    for (spx_isa isa = spx_best_isa() + 1; id == SPX_OPTION_ISA && isa < SPX_ISA_COUNT; isa++)
        if (strcmp(value, spx_isa_name(isa)) == 0)
            return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "this processor does not run %s", value);
    return check_choice(id, value);
}

sprax_status sprax_options_set(sprax_options *options, const char *name, const char *value)
{
    if (!options || !name || !value)
        return spx_fail_null(!options ? "options" : (!name ? "name" : "value"));
    int depth = 0;
    setting next = {0};
    const int id = find(name, &depth);
    if (id < 0) return refuse_name(name);
    if (depth > DEEPEST_NESTING)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "solvers nest at most %d deep", DEEPEST_NESTING);
    SPX_TRY(check_value(id, value, &next.number));

    for (; depth > 0; depth--, options = options->inner)
        if (!options->inner) SPX_TRY(sprax_options_create(spx_options_default(), &options->inner));
    next.text = spx_duplicate_text(value);
    if (!next.text) return SPRAX_ERROR_MEMORY;
    spx_free(options->value[id].text);
    options->value[id] = next;
    return SPRAX_OK;
}

sprax_status sprax_options_set_number(sprax_options *options, const char *name, double value)
{
    char text[SPX_NUMBER_SIZE];
    spx_format_number(text, value);
    return sprax_options_set(options, name, text);
}

sprax_status spx_options_suggest(sprax_options *options, const char *settings)
{
    sprax_options *suggested = NULL;
    sprax_status status = sprax_options_create(spx_options_default(), &suggested);
    if (status == SPRAX_OK) status = sprax_options_parse(suggested, settings);
    for (int id = 0; status == SPRAX_OK && id < SPX_OPTION_COUNT; id++) {
        if (options->value[id].text) continue;
        options->value[id] = suggested->value[id];
        suggested->value[id].text = NULL;
    }
    sprax_options_destroy(&suggested);
    return status;
}

const char *sprax_options_get(const sprax_options *options, const char *name)
{
    int depth = 0;
    const int id = name ? find(name, &depth) : -1;
    for (; depth > 0 && options; depth--) options = options->inner;
    return id < 0 ? NULL : spx_option_text(options ? options : &defaults, (spx_option)id);
}

bool spx_option_is_set(const sprax_options *options, spx_option id)
{
    return options->value[id].text != NULL;
}

const sprax_options *spx_options_prevailing(const sprax_options *over, const sprax_options *under,
                                            spx_option id)
{
    return over && over->value[id].text && !over->value[id].from_environment ? over : under;
}

double spx_option_number(const sprax_options *options, spx_option id)
{
    return options->value[id].number;
}

int64_t spx_option_integer(const sprax_options *options, spx_option id, int64_t if_auto)
{
    return isnan(options->value[id].number) ? if_auto : (int64_t)options->value[id].number;
}

const char *spx_option_text(const sprax_options *options, spx_option id)
{
    return options->value[id].text ? options->value[id].text : table[id].info.default_value;
}

bool spx_option_is(const sprax_options *options, spx_option id, const char *value)
{
    return strcmp(spx_option_text(options, id), value) == 0;
}

sprax_type spx_option_precision(const sprax_options *options)
{
    if (spx_option_is(options, SPX_OPTION_PRECISION, "single")) return SPRAX_FLOAT;
    return spx_option_is(options, SPX_OPTION_PRECISION, "double") ? SPRAX_DOUBLE
                                                                  : SPRAX_LONG_DOUBLE;
}
