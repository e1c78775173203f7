#include "io/plot/chart.h"

#include "io/report.h"

#include <math.h>

/* In pixels. */
enum { TOP = 48, BOTTOM = 56, MARGIN = 80, NAME_ROOM = 190, LINE = 18, LEAST_WIDTH = 420 };

/* Okabe and Ito's palette, which colour-blind readers tell apart. */
static const char *const COLOURS[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                      "#e69f00", "#56b4e9", "#000000"};
/* Square, diamond, triangle and cross, about the current point. */
static const char *const SHAPES[] = {"m-3 -3h6v6h-6z", "m0 -4l4 4l-4 4l-4 -4z", "m0 -4l4 7h-8z",
                                     "m-1 -4h2v3h3v2h-3v3h-2v-3h-3v-2h3z"};

static const char *colour(int series)
{
    return COLOURS[(size_t)series % (sizeof COLOURS / sizeof *COLOURS)];
}

/* Text stays text: markup is escaped, and what XML cannot hold becomes a question mark. */
static void add_escaped(spx_text *svg, const char *text)
{
    while (*text) {
        const int length = spx_utf8_length(text);
        const unsigned char *byte = (const unsigned char *)text;
        const bool no_character =
            length == 3 && byte[0] == 0xef && byte[1] == 0xbf && byte[2] > 0xbd;
        if (length == 0 || byte[0] < ' ' || no_character)
            spx_text_add(svg, "?");
        else if (*text == '<' || *text == '>' || *text == '&')
            spx_text_add(svg, "&#%d;", *text);
        else
            spx_text_add(svg, "%.*s", length, text);
        text += length ? length : 1;
    }
}

static void add_text(spx_chart *chart, double x, double y, const char *style, const char *text)
{
    spx_text_add(&chart->svg, "<text x='%.1f' y='%.1f' %s>", x, y, style);
    add_escaped(&chart->svg, text);
    spx_text_add(&chart->svg, "</text>\n");
}

static double scaled(const spx_axis *axis, double value)
{
    return axis->logarithmic ? log10(value) : value;
}

/* From 0 at the axis's start to 1 at its end. */
static double position(const spx_axis *axis, double value)
{
    const double from = scaled(axis, axis->from);
    return fmin(1, fmax(0, (scaled(axis, value) - from) / (scaled(axis, axis->to) - from)));
}

static double across(const spx_chart *chart, double x)
{
    return chart->left + chart->width * position(&chart->x, x);
}

static double down(const spx_chart *chart, double y)
{
    return TOP + chart->height * (1 - position(&chart->y, y));
}

/* 1, 2 or 5 times a power of ten, cutting `span` into at most seven. */
static double round_step(double span)
{
    const double unit = pow(10, floor(log10(span / 7)));
    const double wanted = span / 7 / unit;
    return unit * (wanted <= 1 ? 1 : wanted <= 2 ? 2 : wanted <= 5 ? 5 : 10);
}

spx_axis spx_axis_covering(const char *label, double least, double most, bool logarithmic)
{
    spx_axis axis = {.label = label, .logarithmic = logarithmic};
    if (!(least <= most)) least = most = 1;
    if (logarithmic) {
        const double low = floor(log10(fmin(1e300, fmax(least, 1e-300))));
        axis.from = pow(10, low);
        axis.to = pow(10, fmax(low + 1, ceil(log10(fmin(most, 1e300)))));
        return axis;
    }
    if (least == most) most = least + 1;
    const double step = round_step(most - least);
    axis.from = step * floor(least / step);
    axis.to = step * ceil(most / step);
    return axis;
}

static void draw_tick(spx_chart *chart, bool vertical, double value, const char *label)
{
    const double x = vertical ? chart->left : across(chart, value);
    const double y = vertical ? down(chart, value) : TOP + chart->height;
    spx_text_add(&chart->svg, "<path d='M%.1f %.1f%c%.1f' stroke='#e4e4e4'/>\n", x, y,
                 vertical ? 'h' : 'v', vertical ? chart->width : -chart->height);
    if (vertical)
        add_text(chart, x - 6, y + 4, "text-anchor='end'", label);
    else
        add_text(chart, x, y + LINE, "text-anchor='middle'", label);
}

static void draw_ticks(spx_chart *chart, const spx_axis *axis, bool vertical)
{
    if (axis->unmarked) return;
    const double low = scaled(axis, fmin(axis->from, axis->to));
    const double high = scaled(axis, fmax(axis->from, axis->to));
    /* A short axis has room for its ends alone. */
    const bool is_short = (vertical ? chart->height : chart->width / 3) < 7 * LINE;
    double step = round_step((high - low) * (is_short ? 7 : 1));
    if (axis->logarithmic || axis->whole) step = fmax(1, step);

    for (int64_t k = (int64_t)ceil(low / step - 1e-9); (double)k <= high / step + 1e-9; k++) {
        const double at = (double)k * step, value = axis->logarithmic ? pow(10, at) : at;
        char label[32];
        if (axis->logarithmic && fabs(at) > 3)
            spx_format(label, sizeof label, "1e%.0f", at);
        else
            spx_format(label, sizeof label, "%.10g", value);
        draw_tick(chart, vertical, value, label);
    }
}

void spx_chart_begin(spx_chart *chart, const char *title, spx_axis x, spx_axis y, double width,
                     double height, int legend_entries)
{
    *chart = (spx_chart){.x = x, .y = y, .width = width, .height = height};
    chart->left = y.unmarked ? NAME_ROOM : MARGIN + LINE;
    const double right = legend_entries ? NAME_ROOM : MARGIN / 2.0;
    const double page_width = chart->left + fmax(width, LEAST_WIDTH) + right;
    const double page_height = TOP + fmax(height, LINE * legend_entries) + BOTTOM;
    spx_text_add(&chart->svg,
                 "<svg xmlns='http://www.w3.org/2000/svg' width='%.0f' height='%.0f' "
                 "viewBox='0 0 %.0f %.0f' font-family='sans-serif' font-size='12'>\n"
                 "<rect width='100%%' height='100%%' fill='white'/>\n",
                 page_width, page_height, page_width, page_height);
    add_text(chart, LINE, TOP - 20, "font-size='15' font-weight='bold'", title);
    draw_ticks(chart, &x, false);
    draw_ticks(chart, &y, true);
    spx_text_add(&chart->svg, "<path d='M%.1f %dh%.1fv%.1fh%.1fz' fill='none' stroke='#666'/>\n",
                 chart->left, TOP, width, height, -width);
    add_text(chart, chart->left + width / 2, TOP + height + 42, "text-anchor='middle'", x.label);
    add_text(chart, -TOP - height / 2, 24, "text-anchor='middle' transform='rotate(-90)'", y.label);
}

void spx_chart_line(spx_chart *chart, int series, int64_t count, const double *x, const double *y)
{
    spx_text_add(&chart->svg, "<path fill='none' stroke='%s' stroke-width='1.8' d='",
                 colour(series));
    char pen = 'M';
    for (int64_t i = 0; i < count; i++) {
        const bool drawn = isfinite(x[i]) && isfinite(y[i]);
        if (drawn)
            spx_text_add(&chart->svg, "%c%.1f %.1f", pen, across(chart, x[i]), down(chart, y[i]));
        pen = drawn ? 'L' : 'M';
    }
    spx_text_add(&chart->svg, "'/>\n");
}

static void draw_marker(spx_chart *chart, int series, double x, double y, const char *tooltip)
{
    spx_text_add(&chart->svg, "<path d='M%.1f %.1f%s' fill='%s' fill-opacity='.85'><title>", x, y,
                 SHAPES[(size_t)series % (sizeof SHAPES / sizeof *SHAPES)], colour(series));
    add_escaped(&chart->svg, tooltip);
    spx_text_add(&chart->svg, "</title></path>\n");
}

void spx_chart_point(spx_chart *chart, int series, double x, double y, const char *tooltip)
{
    if (isfinite(x) && isfinite(y))
        draw_marker(chart, series, across(chart, x), down(chart, y), tooltip);
}

void spx_chart_box(spx_chart *chart, int series, double x0, double y0, double x1, double y1,
                   double opacity)
{
    spx_text_add(&chart->svg, "<path d='M%.1f %.1fH%.1fV%.1fH%.1fz' fill='%s' opacity='%.2g'/>\n",
                 across(chart, x0), down(chart, y0), across(chart, x1), down(chart, y1),
                 across(chart, x0), colour(series), opacity);
}

void spx_chart_error_bar(spx_chart *chart, double x0, double x1, double y)
{
    spx_text_add(&chart->svg, "<path d='M%.1f %.1fv8v-4H%.1fv-4v8' fill='none' stroke='black'/>\n",
                 across(chart, x0), down(chart, y) - 4, across(chart, x1));
}

void spx_chart_category(spx_chart *chart, double y, const char *name, bool heading)
{
    add_text(chart, heading ? chart->left + 4 : chart->left - 6, down(chart, y) + 4,
             heading ? "font-weight='bold'" : "text-anchor='end'", name);
}

void spx_chart_legend(spx_chart *chart, int series, const char *name)
{
    const double x = chart->left + chart->width + LINE,
                 y = TOP + 8 + LINE * chart->legend_entries++;
    draw_marker(chart, series, x, y, name);
    add_text(chart, x + 10, y + 4, "", name);
}

sprax_status spx_chart_write(spx_chart *chart, const char *path)
{
    spx_text_add(&chart->svg, "</svg>\n");
    return spx_report_write(&chart->svg, path);
}
