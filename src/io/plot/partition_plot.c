/* A comparison of partitions as a chart: a group of bars for each method, and a bar for each
 * format. */
#include "base/status.h"
#include "io/plot/chart.h"
#include "tune/partition/study.h"

#include <math.h>

enum { WIDTH = 620, BAR_PIXELS = 16, LABEL_ROOM = 256 };
enum { OTHER, CHOSEN, MEASURED };

/* A padded format can be slower by far, and would flatten the rest. */
static const double LONGEST_BAR = 3;

static double milliseconds(const spx_layout *l, spx_form form)
{
    return 1e3 * spx_layout_product(l, form);
}

static void draw_layout(const sprax_partition_study *s, const spx_layout *l, double *y,
                        spx_chart *chart)
{
    const spx_balance b = spx_balance_of(l->tally, l->parts);
    const bool by_columns =
        !l->form[SPX_FORM_PLANNED].wanted && spx_form_is_by_columns(spx_study_cheapest_form(s, l));
    char label[LABEL_ROOM];
    spx_format(label, sizeof label, "%s%s: imbalance %.1f%%, halo volume %lld",
               spx_partition_name(l->method), by_columns ? " by columns" : "", 100 * b.imbalance,
               (long long)b.sum.ghosts);
    spx_chart_category(chart, *y += 2, label, true);
    for (spx_form form = 0; form < SPX_FORMS; form++) {
        const double time = milliseconds(l, form);
        if (isinf(time)) continue;
        if (time > chart->x.to)
            spx_format(label, sizeof label, "%s (%.3g ms)", spx_layout_format(l, form), time);
        else
            spx_format(label, sizeof label, "%s", spx_layout_format(l, form));
        spx_chart_category(chart, ++*y, label, false);
        spx_chart_box(chart, l == s->best && form == s->best_form ? CHOSEN : OTHER, 0, *y - 0.4,
                      time, *y + 0.4, 0.6);
        if (l->form[form].measured)
            spx_chart_point(chart, MEASURED, 1e3 * l->form[form].measured_product, *y, "measured");
    }
}

sprax_status sprax_partition_study_plot(const sprax_partition_study *study, const char *title,
                                        const char *path)
{
    if (!study || !path) return spx_fail_null(study ? "path" : "study");
    double bars = 0, longest = 0, longest_unpadded = 0;
    bool measured = false;
    for (const spx_layout *l = study->layout; l < study->layout + study->count; l++, bars += 2)
        for (spx_form form = 0; form < SPX_FORMS; form++) {
            if (isinf(milliseconds(l, form))) continue;
            const double time = fmax(milliseconds(l, form), 1e3 * l->form[form].measured_product);
            bars++;
            measured |= l->form[form].measured != NULL;
            longest = fmax(longest, time);
            if (form != SPX_FORM_ELL) longest_unpadded = fmax(longest_unpadded, time);
        }
    if (longest_unpadded > 0) longest = fmin(longest, LONGEST_BAR * longest_unpadded);

    char heading[LABEL_ROOM];
    spx_format(heading, sizeof heading, "%.200s in %d part%s", title ? title : "A product",
               study->parts, study->parts == 1 ? "" : "s");
    spx_chart chart;
    spx_chart_begin(&chart, heading,
                    spx_axis_covering("milliseconds a product", 0, 1.02 * longest, false),
                    (spx_axis){.label = "", .from = bars, .to = 0, .unmarked = true}, WIDTH,
                    BAR_PIXELS * bars, 2 + measured);
    spx_chart_legend(&chart, CHOSEN, "predicted: the choice");
    spx_chart_legend(&chart, OTHER, "predicted");
    if (measured) spx_chart_legend(&chart, MEASURED, "measured");
    double y = -1.2;
    for (int k = 0; k < study->count; k++) draw_layout(study, &study->layout[k], &y, &chart);
    return spx_chart_write(&chart, path);
}
