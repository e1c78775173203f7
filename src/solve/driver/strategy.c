/* From the caller's options to a strategy: what they name is kept, and the chooser adds the rest.
 */
#include "solve/driver/strategy.h"
#include "base/options.h"
#include "base/status.h"
#include "solve/driver/chooser.h"
#include "solve/iteration.h"
#include "solve/preconditioner.h"

#include <string.h>

static sprax_status find_names(const sprax_options *options, const sprax_method **method,
                               const sprax_preconditioner **kind)
{
    const char *method_name = spx_option_text(options, SPX_OPTION_METHOD);
    const char *kind_name = spx_option_text(options, SPX_OPTION_PRECONDITIONER);
    *method = NULL;
    *kind = NULL;
    if (strcmp(method_name, "auto") != 0 && strcmp(method_name, "direct") != 0) {
        *method = spx_registry_find(spx_methods(), method_name);
        if (!*method) return spx_registry_fail(spx_methods(), method_name);
    }
    if (strcmp(kind_name, "auto") == 0 || strcmp(kind_name, "none") == 0) return SPRAX_OK;
    *kind = spx_registry_find(spx_preconditioners(), kind_name);
    return *kind ? SPRAX_OK : spx_registry_fail(spx_preconditioners(), kind_name);
}

sprax_status spx_strategy_check_names(const sprax_options *options)
{
    const sprax_method *method = NULL;
    const sprax_preconditioner *kind = NULL;
    return find_names(options, &method, &kind);
}

static sprax_status check_pairing(const spx_chooser *c, const sprax_preconditioner *kind,
                                  bool direct, bool none)
{
    if (c->named && !c->named->least_squares && !c->survey->square)
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "%s needs a square matrix: for least squares use lsmr, or let the method "
                          "be chosen",
                          c->named->name);
    if (direct && (none || (kind && !kind->factorises)))
        return sprax_fail(SPRAX_ERROR_INPUT,
                          "the direct method needs a complete factorisation as its preconditioner");
    return SPRAX_OK;
}

sprax_status spx_strategy_choose(const spx_survey *survey, const sprax_options *options, bool own,
                                 bool on_device, spx_strategy *strategy)
{
    const bool direct = spx_option_is(options, SPX_OPTION_METHOD, "direct");
    const bool none = own || spx_option_is(options, SPX_OPTION_PRECONDITIONER, "none");
    const sprax_preconditioner *kind = NULL;
    spx_chooser c = {survey, NULL, true, strategy, on_device};
    *strategy = (spx_strategy){0};
    SPX_TRY(find_names(options, &c.named, &kind));
    SPX_TRY(check_pairing(&c, kind, direct, none));
    if (own) kind = NULL;

    if (direct && !kind) {
        spx_choose_factors(&c, "it was asked for");
    } else if (kind || none || (c.named && (c.named->splitting || c.named->least_squares))) {
        strategy->route[0] = (spx_route){c.named, kind, .why = "it was asked for"};
        strategy->count = c.named != NULL;
        if (!c.named) spx_choose_method(&c, kind, "it was asked for");
    } else if (!survey->has_entries && survey->square) {
        spx_choose_method(&c, NULL, "an operator has no entries to precondition with");
    } else {
        strategy->automatic = true;
        c.may_factorise = !c.named && spx_option_is(options, SPX_OPTION_DIRECT, "on");
        spx_choose_routes(&c);
    }
    if (strategy->count == 0)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "this build has no method for such a matrix");
    spx_route *last = &strategy->route[strategy->count - 1];
    if (c.named) last->patience = 0;
    return SPRAX_OK;
}

sprax_status spx_strategy_retreat(const spx_survey *survey, const sprax_options *options,
                                  spx_strategy *strategy)
{
    const sprax_preconditioner *kind = NULL;
    spx_chooser c = {.survey = survey, .strategy = strategy};
    SPX_TRY(find_names(options, &c.named, &kind));
    if (spx_survey_full_diagonal(survey)) kind = spx_registry_find(spx_preconditioners(), "jacobi");
    *strategy = (spx_strategy){0};
    spx_choose_method(&c, kind, "a stronger preconditioner does not fit in memory");
    return SPRAX_OK;
}
