/* A benchmark as charts. */
#include "base/status.h"
#include "io/plot/chart.h"
#include "tune/bench.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 600, HEIGHT = 400, BAR_PIXELS = 16, MOST_SERIES = 28, LABEL_ROOM = 256 };

static const char SPEED[] = "GFLOP/s";

/* What the whole benchmark holds. */
typedef struct {
    double fastest, most_threads, least_bytes, most_bytes;
    int64_t bars;
    int series;
    const char *format[MOST_SERIES];
} extent;

/* The format's place in the legend, or the first free one. */
static int series_of(const extent *e, const char *format)
{
    int series = 0;
    while (series < e->series && strcmp(e->format[series], format) != 0) series++;
    return series;
}

/* Against a feature, a point for every format would hide the trend: CSR and the best show it. */
static bool is_shown(sprax_chart chart, const spx_bench_run *run, const spx_timing *t)
{
    if (t->outcome != SPX_TIMED) return false;
    return chart == SPRAX_CHART_FORMATS || chart == SPRAX_CHART_THREADS ||
           t == spx_run_fastest(run) || strcmp(t->format, "csr") == 0;
}

static extent extent_of(const sprax_bench *bench, sprax_chart chart)
{
    extent e = {.least_bytes = INFINITY};
    for (int64_t r = 0; r < bench->count; r++) {
        const spx_bench_run *run = &bench->runs[r];
        e.bars += run->count ? 2 : 0;
        for (int k = 0; k < run->count; k++) {
            const spx_timing *t = &run->timings[k];
            if (!is_shown(chart, run, t)) continue;
            e.bars++;
            e.fastest = fmax(e.fastest, spx_gflops(run, t->seconds));
            e.most_threads = fmax(e.most_threads, run->threads);
            e.least_bytes = fmin(e.least_bytes, spx_working_set(&run->features));
            e.most_bytes = fmax(e.most_bytes, spx_working_set(&run->features));
            if (series_of(&e, t->format) == e.series && e.series < MOST_SERIES)
                e.format[e.series++] = t->format;
        }
    }
    return e;
}

static void label_run(const spx_bench_run *run, char label[LABEL_ROOM])
{
    spx_format(label, LABEL_ROOM, "%.200s, %d thread%s", run->name, run->threads,
               run->threads == 1 ? "" : "s");
}

static void draw_bars(const sprax_bench *bench, const extent *e, spx_chart *chart)
{
    const double bars = fmax(1, (double)e->bars);
    spx_chart_begin(chart, "Speed of each format (error bars: one standard deviation)",
                    spx_axis_covering(SPEED, 0, 1.05 * e->fastest, false),
                    (spx_axis){.label = "", .from = bars, .to = 0, .unmarked = true}, WIDTH,
                    BAR_PIXELS * bars, 2);
    spx_chart_legend(chart, 1, "the planner's choice");
    spx_chart_legend(chart, 0, "other formats");
    double y = -1.2;
    for (int64_t r = 0; r < bench->count; r++) {
        const spx_bench_run *run = &bench->runs[r];
        if (run->count == 0) continue;
        char label[LABEL_ROOM];
        label_run(run, label);
        spx_chart_category(chart, y += 2, label, true);
        for (const spx_timing *t = run->timings; t < run->timings + run->count; t++) {
            if (t->outcome != SPX_TIMED) continue;
            const double speed = spx_gflops(run, t->seconds),
                         error = speed * t->deviation / t->seconds;
            spx_chart_category(chart, ++y, t->format, false);
            spx_chart_box(chart, strcmp(t->format, run->chosen) == 0, 0, y - 0.4, speed, y + 0.4,
                          0.8);
            spx_chart_error_bar(chart, speed - error, speed + error, y);
        }
    }
}

static double abscissa(sprax_chart chart, const spx_bench_run *run)
{
    if (chart == SPRAX_CHART_LOCALITY) return run->features.csr_locality;
    return chart == SPRAX_CHART_THREADS ? run->threads : spx_working_set(&run->features) / 1e6;
}

/* In a thread sweep, a line joins each point to the same matrix's in the run before. */
static void draw_run(const sprax_bench *bench, int64_t r, sprax_chart which, const extent *e,
                     spx_chart *chart)
{
    const spx_bench_run *run = &bench->runs[r], *last = &bench->runs[r - (r > 0)];
    const bool goes_on =
        which == SPRAX_CHART_THREADS && r > 0 && strcmp(last->name, run->name) == 0;
    for (int k = 0; k < run->count; k++) {
        const spx_timing *t = &run->timings[k],
                         *before = goes_on ? spx_run_timing(last, t->format) : NULL;
        if (!is_shown(which, run, t)) continue;
        const double x[] = {abscissa(which, run), last->threads};
        const double y[] = {spx_gflops(run, t->seconds),
                            before ? spx_gflops(last, before->seconds) : 0};
        char label[LABEL_ROOM];
        label_run(run, label);
        spx_chart_point(chart, series_of(e, t->format), x[0], y[0], label);
        if (before) spx_chart_line(chart, series_of(e, t->format), 2, x, y);
    }
}

static void draw_points(const sprax_bench *bench, sprax_chart which, const extent *e,
                        spx_chart *chart)
{
    const char *title = "Speed of CSR and of the fastest format against locality";
    spx_axis x = spx_axis_covering("CSR locality index (%)", 0, 100, false);
    if (which == SPRAX_CHART_WORKING_SET) {
        title = "Speed of CSR and of the fastest format against working set";
        x = spx_axis_covering("MB of CSR, x and y", e->least_bytes / 1e6, e->most_bytes / 1e6,
                              true);
    } else if (which == SPRAX_CHART_THREADS) {
        title = "Speed against threads";
        x = (spx_axis){
            .label = "threads", .from = 0.5, .to = fmax(1, e->most_threads) + 0.5, .whole = true};
    }
    spx_chart_begin(chart, title, x, spx_axis_covering(SPEED, 0, e->fastest, false), WIDTH, HEIGHT,
                    e->series);
    for (int s = 0; s < e->series; s++) spx_chart_legend(chart, s, e->format[s]);
    for (int64_t r = 0; r < bench->count; r++) draw_run(bench, r, which, e, chart);
}

sprax_status sprax_bench_plot(const sprax_bench *bench, sprax_chart chart, const char *path)
{
    if (!bench || !path) return spx_fail_null(bench ? "path" : "bench");
    if ((unsigned)chart > SPRAX_CHART_THREADS)
        return sprax_fail(SPRAX_ERROR_INPUT, "there is no chart %d", (int)chart);
    const extent e = extent_of(bench, chart);
    spx_chart picture;
    if (chart == SPRAX_CHART_FORMATS)
        draw_bars(bench, &e, &picture);
    else
        draw_points(bench, chart, &e, &picture);
    return spx_chart_write(&picture, path);
}
