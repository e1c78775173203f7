/* Formats, methods and preconditioners by name, for front ends. */
#include "base/options.h"
#include "base/status.h"
#include "comm/alike.h"
#include "runtime/plugins.h"
#include "solve/driver/survey.h"
#include "solve/iteration.h"
#include "solve/preconditioner.h"

const char *sprax_catalogue_name(sprax_catalogue which, int index)
{
    if (which == SPRAX_FORMATS) return spx_format_name(index);
    const char *const *name =
        spx_registry_at(which == SPRAX_METHODS ? spx_methods() : spx_preconditioners(), index);
    return name ? *name : NULL;
}

static sprax_status create(const sprax_matrix *a, const char *name, const sprax_options *options,
                           sprax_matrix **m)
{
    if (!name || !m) return spx_fail_null(name ? "m" : "name");
    if (options) SPX_TRY(spx_plugins_load(options));
    const sprax_preconditioner *kind = spx_registry_find(spx_preconditioners(), name);
    if (!kind) return spx_registry_fail(spx_preconditioners(), name);
    SPX_TRY(spx_ranks_check_text(a->rows.comm, name, "the preconditioner"));
    SPX_TRY(spx_ranks_check_options(a->rows.comm, options ? options : spx_options_default()));
    spx_survey survey;
    SPX_TRY(spx_survey_matrix(a, &survey));
    if (kind->factorises) SPX_TRY(spx_survey_confirm(a, &survey)); /* as a solver does */
    const sprax_problem problem = {.a = a,
                                   .options = options,
                                   .hermitian = survey.mirror.hermitian,
                                   .symmetric = survey.mirror.symmetric};
    return spx_preconditioner_create(kind, &problem, m);
}

sprax_status sprax_preconditioner_create(const sprax_matrix *a, const char *name,
                                         const sprax_options *options, sprax_matrix **m)
{
    if (m) *m = NULL;
    if (!a) return spx_fail_null("a");
    spx_collective_begin(a->rows.comm);
    const spx_scope outer = spx_scope_enter(options);
    const sprax_status status = spx_matrix_made(a->rows.comm, create(a, name, options, m), m);
    spx_scope_leave(outer);

    return status;
}
