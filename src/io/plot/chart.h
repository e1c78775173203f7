/* Charts as SVG text. */
#ifndef SPX_IO_PLOT_CHART_H
#define SPX_IO_PLOT_CHART_H

#include "base/text.h"

typedef struct {
    const char *label;
    double from, to; /* at the left or bottom, and at the right or top */
    bool logarithmic;
    bool whole;    /* ticks at whole numbers only */
    bool unmarked; /* no ticks: spx_chart_category names the places */
} spx_axis;

typedef struct {
    spx_text svg;
    spx_axis x, y;
    double left, width, height; /* of the plotting area, in pixels */
    int legend_entries;
} spx_chart;

/* An axis with round ends that covers [least, most], whatever those are. */
spx_axis spx_axis_covering(const char *label, double least, double most, bool logarithmic);

/* Draws the title and the axes around a plotting area of this size, with room on the right for
 * that many legend entries. */
void spx_chart_begin(spx_chart *chart, const char *title, spx_axis x, spx_axis y, double width,
                     double height, int legend_entries);

/* Marks are placed in the axes' units, and a `series` has one colour and shape throughout. Points
 * that are not finite are left out, and those beyond an axis sit at its end. */
void spx_chart_line(spx_chart *chart, int series, int64_t count, const double *x, const double *y);
void spx_chart_point(spx_chart *chart, int series, double x, double y, const char *tooltip);
void spx_chart_box(spx_chart *chart, int series, double x0, double y0, double x1, double y1,
                   double opacity);
void spx_chart_error_bar(spx_chart *chart, double x0, double x1, double y);

/* A name beside the vertical axis or, as a heading, inside it. */
void spx_chart_category(spx_chart *chart, double y, const char *name, bool heading);
void spx_chart_legend(spx_chart *chart, int series, const char *name);

/* Writes the file and releases the chart. */
sprax_status spx_chart_write(spx_chart *chart, const char *path);

#endif
