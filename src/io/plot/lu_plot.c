/* Plots of the LU model beside measurements. */
#include "base/status.h"
#include "io/plot/chart.h"
#include "tune/lu/model.h"

#include <math.h>

enum { SIDE = 440, WIDTH = 560, WIDEST_BLOCK = 256, GRIDS = 4 };

static const char *const MODELS[SPX_LU_KINDS] = {"refined", "Jeannot's", "Users' Guide", "LAWN 43"};

static void mark_run(spx_chart *chart, int series, double x, double y, const sprax_lu_layout *l)
{
    char tooltip[96];
    spx_format(tooltip, sizeof tooltip, "order %lld, block size %d, %d x %d", (long long)l->order,
               l->block, l->p, l->q);
    spx_chart_point(chart, series, x, y, tooltip);
}

static sprax_status plot_agreement(const sprax_lu_model *model, const sprax_lu_timings *measured,
                                   const char *path)
{
    if (!measured->count)
        return sprax_fail(SPRAX_ERROR_INPUT, "there are no measured runs to plot: calibrate first");
    double most = 0;
    for (int64_t r = 0; r < measured->count; r++) most = fmax(most, measured->runs[r].seconds);
    spx_chart chart;
    const spx_axis x = spx_axis_covering("measured seconds", 0, 1.15 * most, false);
    spx_axis y = x;
    y.label = "predicted seconds";
    spx_chart_begin(&chart, "Dense LU: predicted against measured", x, y, SIDE, SIDE, SPX_LU_KINDS);
    const double diagonal[] = {0, x.to};
    spx_chart_line(&chart, 6, 2, diagonal, diagonal);
    for (int kind = SPX_LU_KINDS - 1; kind >= 0; kind--)
        for (const spx_lu_run *run = measured->runs; run < measured->runs + measured->count;
             run++) {
            const sprax_lu_prediction p = spx_lu_predict(model, (spx_lu_kind)kind, &run->layout);
            spx_chart_line(&chart, kind, isnan(p.low) ? 0 : 2,
                           (double[]){run->seconds, run->seconds}, (double[]){p.low, p.high});
            mark_run(&chart, kind, run->seconds, p.seconds, &run->layout);
        }
    for (int kind = 0; kind < SPX_LU_KINDS; kind++) spx_chart_legend(&chart, kind, MODELS[kind]);
    return spx_chart_write(&chart, path);
}

static bool differ_in_block_alone(const sprax_lu_layout *a, const sprax_lu_layout *b)
{
    return a->order == b->order && a->p == b->p && a->q == b->q &&
           (a->per_node == 1 || a->placement == b->placement);
}

static sprax_status plot_blocks(const sprax_lu_model *model, const spx_lu_wish *wish, int ranks,
                                const sprax_lu_timings *measured, const char *path)
{
    spx_lu_leaders leaders;
    SPX_TRY(spx_lu_search(model, wish, ranks, &leaders));
    double block[SPX_LU_BLOCKS] = {0}, seconds[GRIDS][SPX_LU_BLOCKS], most = 0;
    int grids = 0, blocks = 0;
    while (grids < GRIDS && grids < leaders.count && !isnan(leaders.seconds[grids])) grids++;
    for (; blocks < SPX_LU_BLOCKS; blocks++) {
        block[blocks] = spx_lu_blocks[blocks];
        if (block[blocks] > fmax(WIDEST_BLOCK, 2 * leaders.layout[0].block)) break;
        for (int g = 0; g < grids; g++) {
            sprax_lu_layout layout = leaders.layout[g];
            layout.block = spx_lu_blocks[blocks];
            seconds[g][blocks] = spx_lu_predict(model, wish->kind, &layout).seconds;
            most = fmax(most, seconds[g][blocks]);
        }
    }

    bool has_marks = false;
    for (int64_t r = 0; r < measured->count; r++)
        has_marks |= measured->runs[r].layout.order == wish->layout.order;
    char words[96];
    spx_format(words, sizeof words, "Dense LU of order %lld: predicted%s",
               (long long)wish->layout.order, has_marks ? " (lines), measured (marks)" : "");
    spx_chart chart;
    spx_chart_begin(
        &chart, words, spx_axis_covering("block size", 0, block[blocks - 1], false),
        spx_axis_covering("seconds", grids ? 0.85 * leaders.seconds[0] : 0, most, false), WIDTH,
        SIDE, GRIDS);
    for (int g = 0; g < grids; g++) {
        const sprax_lu_layout *l = &leaders.layout[g];
        spx_chart_line(&chart, g, blocks, block, seconds[g]);
        for (const spx_lu_run *run = measured->runs; run < measured->runs + measured->count; run++)
            if (differ_in_block_alone(l, &run->layout) && run->layout.block <= chart.x.to)
                mark_run(&chart, g, run->layout.block, run->seconds, &run->layout);
        spx_format(words, sizeof words, "%d x %d %s", l->p, l->q,
                   l->per_node > 1 ? spx_lu_placement_names[l->placement] : "");
        spx_chart_legend(&chart, g, words);
    }
    return spx_chart_write(&chart, path);
}

sprax_status sprax_lu_plot(const sprax_lu_model *model, const sprax_lu_question *question,
                           const sprax_options *options, const char *path)
{
    if (!model || !question) return spx_fail_null(model ? "question" : "model");
    if (!path) return spx_fail_null("path");
    const sprax_lu_timings *measured = question->measured ? question->measured : &model->runs;
    if (!question->alternatives) return plot_agreement(model, measured, path);
    spx_lu_wish wish;
    SPX_TRY(spx_lu_wish_from(question->order, options, &wish));
    return plot_blocks(model, &wish, question->ranks, measured, path);
}
