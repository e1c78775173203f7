#include "tune/partition/study.h"

#include "base/memory.h"
#include "base/status.h"

#include <math.h>

double spx_layout_product(const spx_layout *layout, spx_form form)
{
    const double *predicted = layout->form[form].predicted;
    return predicted ? predicted[spx_layout_slowest(layout, predicted)] : INFINITY;
}

double spx_study_cost(const sprax_partition_study *study, const spx_layout *layout, spx_form form)
{
    const double product = spx_layout_product(layout, form);
    if (isinf(product)) return INFINITY;
    return layout->set_up + layout->form[form].conversion + (double)study->products * product;
}

spx_form spx_study_cheapest_form(const sprax_partition_study *study, const spx_layout *layout)
{
    spx_form best = 0;
    while (!layout->form[best].wanted) best++;
    for (spx_form form = best + 1; form < SPX_FORMS; form++)
        if (spx_study_cost(study, layout, form) < spx_study_cost(study, layout, best)) best = form;
    return best;
}

sprax_status spx_study_choose(sprax_partition_study *study)
{
    double least = INFINITY;
    for (const spx_layout *l = study->layout; l < study->layout + study->count; l++) {
        const spx_form form = spx_study_cheapest_form(study, l);
        if (!(spx_study_cost(study, l, form) < least)) continue;
        least = spx_study_cost(study, l, form);
        study->best = l;
        study->best_form = form;
    }
    if (study->best) return SPRAX_OK;
    return sprax_fail(
        SPRAX_ERROR_UNSUPPORTED,
        "format 'ell' would blow up in memory: a part has rows of very unlike lengths");
}

const char *spx_layout_format(const spx_layout *layout, spx_form form)
{
    return form == SPX_FORM_PLANNED && layout->planned[0] ? layout->planned : spx_form_name(form);
}

void sprax_partition_study_destroy(sprax_partition_study **study)
{
    if (!study || !*study) return;
    for (int k = 0; k < (*study)->count; k++) spx_layout_free(&(*study)->layout[k]);
    spx_free(*study);
    *study = NULL;
}

sprax_partition_choice sprax_partition_study_choice(const sprax_partition_study *study)
{
    const spx_layout *l = study->best;
    return (sprax_partition_choice){.method = spx_partition_name(l->method),
                                    .format = spx_form_name(study->best_form),
                                    .by_columns = spx_form_is_by_columns(study->best_form),
                                    .count = l->count,
                                    .part = l->part,
                                    .predicted_seconds = spx_layout_product(l, study->best_form)};
}

sprax_status sprax_partition_study_report(const sprax_partition_study *study, sprax_rendering how,
                                          char **text)
{
    if (!text) return spx_fail_null("text");
    *text = NULL;
    if (!study) return spx_fail_null("study");
    spx_text report = {0};
    const sprax_status status = spx_study_render(study, how, &report);
    if (status == SPRAX_OK) return spx_text_finish(&report, text);
    spx_text_discard(&report);
    return status;
}
