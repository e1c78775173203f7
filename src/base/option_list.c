/* Lists of settings, as in SPRAX_OPTIONS: method=cg,rtol=1e-6 stop='count(9) or time(1)'. */
#include "base/memory.h"
#include "base/status.h"

#include <sprax/options.h>
#include <string.h>

static const char separators[] = " \t\r\n,";

/* Cuts the value that begins at *at out of the list, and moves *at past it. */
static sprax_status cut_value(const char *name, char **at, char **value)
{
    const char quote[] = {**at, '\0'};
    const bool quoted = **at == '\'' || **at == '"';
    *value = *at + quoted;
    char *end = *value + strcspn(*value, quoted ? quote : separators);
    if (quoted && !*end)
        return sprax_fail(SPRAX_ERROR_INPUT, "the value of %s lacks its closing quote", name);
    *at = end + (*end != '\0');
    *end = '\0';
    return SPRAX_OK;
}

static sprax_status set_each(sprax_options *options, char *at)
{
    for (at += strspn(at, separators); *at; at += strspn(at, separators)) {
        char *name = at, *value = NULL;
        const size_t word = strcspn(at, separators), length = strcspn(at, "=");
        if (length >= word)
            return sprax_fail(SPRAX_ERROR_INPUT, "expected NAME=VALUE, not '%.*s'", (int)word, at);
        name[length] = '\0';
        at += length + 1;
        SPX_TRY(cut_value(name, &at, &value));
        SPX_TRY(sprax_options_set(options, name, value));
    }
    return SPRAX_OK;
}

sprax_status sprax_options_parse(sprax_options *options, const char *settings)
{
    if (!options || !settings) return spx_fail_null(options ? "settings" : "options");
    char *list = spx_duplicate_text(settings);
    const sprax_status status = list ? set_each(options, list) : SPRAX_ERROR_MEMORY;
    spx_free(list);
    return status;
}
