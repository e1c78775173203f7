#include "tune/profile.h"

#include "base/json.h"
#include "base/options.h"
#include "base/status.h"
#include "tune/document.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char KIND[] = "sprax_profile";

/* No unit of work takes longer, and sums of such rates cannot overflow. */
static const double SLOWEST_RATE = 10;

void spx_profile_path(const sprax_options *options, spx_option which, char path[SPX_PATH_ROOM])
{
    const char *config = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");
    const char *name = which == SPX_OPTION_PROFILE ? "profile.json" : "lu-profile.json";
    int length = 0;
    if (spx_option_is(options, which, "built-in"))
        length = 0;
    else if (!spx_option_is(options, which, "auto"))
        length = spx_format(path, SPX_PATH_ROOM, "%s", spx_option_text(options, which));
    else if (config && config[0] == '/')
        length = spx_format(path, SPX_PATH_ROOM, "%s/sprax/%s", config, name);
    else if (home && home[0])
        length = spx_format(path, SPX_PATH_ROOM, "%s/.config/sprax/%s", home, name);
    if (length <= 0 || length >= SPX_PATH_ROOM) path[0] = '\0';
}

static sprax_status read_rate(const spx_node *terms, const char *term, const char *of,
                              const char *path, double *rate)
{
    *rate = spx_node_number(terms, term);
    if (*rate >= 0 && *rate <= SLOWEST_RATE) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_INPUT, "%s: the rate \"%s\" of %s is missing or impossible", path,
                      term, of);
}

/* A profile need not have rates for ranks. */
static sprax_status read_rates(const spx_node *document, const char *path, spx_rates *rates)
{
    *rates = spx_built_in_rates;
    for (int family = 0; family < SPX_FAMILY_COUNT; family++) {
        const char *name = spx_family_name(family);
        const spx_node *terms = spx_node_member(spx_node_member(document, "rates"), name);
        for (int term = 0; term < SPX_TERM_COUNT; term++)
            SPX_TRY(read_rate(terms, spx_term_name(term), name, path, &rates->rate[family][term]));
    }
    const spx_node *ranks = spx_node_member(document, "ranks");
    for (int term = 0; term < SPX_RANK_TERM_COUNT && ranks; term++)
        SPX_TRY(read_rate(ranks, spx_rank_term_name(term), "ranks", path, &rates->rank[term]));
    return SPRAX_OK;
}

void spx_profile_load(const sprax_options *options, spx_rates *rates, char origin[SPX_NOTE_ROOM])
{
    char path[SPX_PATH_ROOM];
    spx_profile_path(options, SPX_OPTION_PROFILE, path);
    const bool is_named = !spx_option_is(options, SPX_OPTION_PROFILE, "auto");
    if (!path[0] || (!is_named && access(path, F_OK) != 0)) {
        *rates = spx_built_in_rates;
        spx_format(origin, SPX_NOTE_ROOM, "built-in");
        return;
    }

    spx_node *document = NULL;
    sprax_status status = spx_document_read(path, KIND, SPX_MODEL_VERSION, &document);
    if (status == SPRAX_OK) status = read_rates(document, path, rates);
    /* Machines may share a home folder, but a profile that is asked for by name is meant. */
    if (status == SPRAX_OK && !is_named &&
        strcmp(spx_node_text(document, "processor"), spx_processor()) != 0)
        status = sprax_fail(SPRAX_ERROR_INPUT, "%s: was fitted to another processor", path);
    spx_document_destroy(&document);

    if (status == SPRAX_OK) {
        spx_format(origin, SPX_NOTE_ROOM, "%s", path);
    } else {
        *rates = spx_built_in_rates;
        spx_format(origin, SPX_NOTE_ROOM, "built-in, in place of %s", sprax_last_error());
    }
}

void spx_rank_rates_render(const spx_rates *rates, const char *key, spx_text *json)
{
    spx_json_open(json, key, '{');
    for (int term = 0; term < SPX_RANK_TERM_COUNT; term++)
        spx_json_number(json, spx_rank_term_name(term), rates->rank[term]);
    spx_json_close(json, '}');
}

void spx_profile_render(const spx_rates *rates, const char *processor, spx_text *json)
{
    spx_json_open(json, NULL, '{');
    spx_json_integer(json, KIND, SPX_MODEL_VERSION);
    spx_json_string(json, "processor", processor);
    spx_json_open(json, "rates", '{');
    for (int family = 0; family < SPX_FAMILY_COUNT; family++) {
        spx_json_open(json, spx_family_name(family), '{');
        for (int term = 0; term < SPX_TERM_COUNT; term++)
            spx_json_number(json, spx_term_name(term), rates->rate[family][term]);
        spx_json_close(json, '}');
    }
    spx_json_close(json, '}');
    spx_rank_rates_render(rates, "ranks", json);
    spx_json_close(json, '}');
    spx_text_add(json, "\n");
}
