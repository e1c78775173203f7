/* The pattern of a matrix, and the course of a solve. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "io/plot/chart.h"
#include "linalg/ranks/rows.h"

#include <math.h>
#include <sprax/plot.h>

enum {
    PATTERN_PIXELS = 600,
    PATTERN_CELLS = 200, /* along the longer side */
    SHADES = 8,
    CURVE_SPANS = 1000 /* more than the curve is pixels wide */
};

/* Entries counted in square cells of `side` rows and columns. */
typedef struct {
    int64_t side, rows, cols, fullest;
    int64_t *count;
} grid;

/* `rows` and `column` give a part's global indices, unless they are NULL. */
static sprax_status count_part(const sprax_csr *a, const sprax_distribution *rows,
                               const int64_t *column, grid *cells)
{
    for (int64_t i = 0; i < a->rows; i++) {
        if (i % 65536 == 0) SPX_TRY(spx_poll_interrupt());
        const int64_t row = rows ? sprax_distribution_to_global(rows, i) : i;
        int64_t *line = cells->count + row / cells->side * cells->cols;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            line[column ? column[a->col[k]] / cells->side : a->col[k] / (int32_t)cells->side]++;
    }
    return SPRAX_OK;
}

static sprax_status count_cells(const sprax_matrix *a, grid *cells)
{
    const spx_split_rows split = spx_matrix_split(a);
    const int count = (int)(cells->rows * cells->cols);
    int64_t *column = NULL;
    sprax_status status =
        a->cols.map ? spx_matrix_column_indices(a, a->cols.map, &column) : SPRAX_OK;
    if (status == SPRAX_OK) status = count_part(&split.local, a->rows.map, column, cells);
    if (status == SPRAX_OK && column)
        status = count_part(&split.halo, a->rows.map, column + a->cols.local, cells);
    spx_free(column);
    SPX_TRY(status);
    SPX_TRY(spx_comm_reduce_integers(spx_matrix_comm(a), SPRAX_SUM, count, cells->count));
    for (int k = 0; k < count; k++) cells->fullest = spx_max(cells->fullest, cells->count[k]);
    return SPRAX_OK;
}

/* From 0 for an empty cell to SHADES for the fullest, on a logarithmic scale. */
static int shade(const grid *cells, int64_t row, int64_t col)
{
    const int64_t count = cells->count[row * cells->cols + col];
    return count ? (int)ceil(SHADES * log1p((double)count) / log1p((double)cells->fullest)) : 0;
}

/* Neighbours of one shade make one box. Positions are centred on their indices. */
static void draw_cells(const grid *cells, spx_chart *chart)
{
    const double side = (double)cells->side;
    for (int64_t i = 0; i < cells->rows; i++)
        for (int64_t j = 0, end; j < cells->cols; j = end) {
            const int level = shade(cells, i, j);
            for (end = j + 1; end < cells->cols && shade(cells, i, end) == level;) end++;
            if (level)
                spx_chart_box(chart, 0, (double)j * side - 0.5, (double)i * side - 0.5,
                              (double)end * side - 0.5, (double)(i + 1) * side - 0.5,
                              0.1 + 0.9 * level / SHADES);
        }
}

static sprax_status plot_pattern(const sprax_matrix *a, const char *title, const char *path)
{
    if (!path) return spx_fail_null("path");
    SPX_TRY(spx_matrix_need_entries(a, "a plot of the pattern"));

    const int64_t rows = spx_max(a->rows.global, 1), cols = spx_max(a->cols.global, 1);
    const int64_t longer = spx_max(rows, cols);
    grid cells = {.side = (longer - 1) / PATTERN_CELLS + 1};
    cells.rows = (rows - 1) / cells.side + 1;
    cells.cols = (cols - 1) / cells.side + 1;
    cells.count = spx_alloc_zeroed(cells.rows * cells.cols, sizeof *cells.count);
    sprax_status status = cells.count ? count_cells(a, &cells) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK && spx_matrix_makers(a)->rank == 0) {
        const double scale = PATTERN_PIXELS / (double)longer, thinnest = 24;
        const spx_axis x = {
            .label = "column", .from = -0.5, .to = (double)cols - 0.5, .whole = true};
        const spx_axis y = {.label = "row", .from = (double)rows - 0.5, .to = -0.5, .whole = true};
        spx_chart chart;
        spx_chart_begin(&chart, title ? title : "Pattern", x, y,
                        fmax(thinnest, scale * (double)cols), fmax(thinnest, scale * (double)rows),
                        0);
        draw_cells(&cells, &chart);
        status = spx_chart_write(&chart, path);
    }
    spx_free(cells.count);
    return status;
}

sprax_status sprax_plot_pattern(const sprax_matrix *a, const char *title, const char *path)
{
    if (!a) return spx_fail_null("a");
    spx_collective_begin(spx_matrix_makers(a));
    return spx_collective_end(spx_matrix_makers(a), plot_pattern(a, title, path));
}

/* Keeps the first and last points and each span's extremes, which draw the same curve. */
static int thin_out(const double *history, int64_t count, double *x, double *y)
{
    const int64_t span = (count - 1) / CURVE_SPANS + 1;
    int kept = 0;
    for (int64_t begin = 0; begin < count; begin += span) {
        const int64_t end = spx_min(count, begin + span);
        int64_t low = begin, high = begin;
        for (int64_t i = begin; i < end; i++) {
            if (history[i] < history[low]) low = i;
            if (history[i] > history[high]) high = i;
        }
        for (int64_t i = begin; i < end; i++)
            if (i == low || i == high || i == 0 || i == count - 1) {
                x[kept] = (double)i;
                y[kept++] = history[i];
            }
    }
    return kept;
}

sprax_status sprax_plot_convergence(const double *history, int64_t count, const char *title,
                                    const char *path)
{
    if (!path || (!history && count)) return spx_fail_null(path ? "history" : "path");
    if (count < 0) return sprax_fail(SPRAX_ERROR_INPUT, "the count of residuals is negative");
    double x[2 * CURVE_SPANS + 2], y[2 * CURVE_SPANS + 2], least = INFINITY, most = 0;
    const int points = thin_out(history, count, x, y);
    for (int i = 0; i < points; i++)
        if (y[i] > 0 && isfinite(y[i])) least = fmin(least, y[i]), most = fmax(most, y[i]);

    spx_axis iterations = spx_axis_covering("iteration", 0, (double)spx_max(count - 1, 1), false);
    iterations.whole = true;
    spx_chart chart;
    spx_chart_begin(&chart, title ? title : "Convergence", iterations,
                    spx_axis_covering("relative residual", least, most, true), 600, 380, 0);
    spx_chart_line(&chart, 0, points, x, y);
    if (points) spx_chart_point(&chart, 0, x[points - 1], y[points - 1], "last iteration");
    return spx_chart_write(&chart, path);
}
