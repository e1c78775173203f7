/* Sliced ELL with sorting: SELL-C-sigma (Kreutzer, Hager, Wellein, Fehske and Bishop 2014).
 *
 * The rows of a window are sorted by length and taken eight at a time; such a slice is padded to
 * its longest row and multiplied a row to a vector lane. We depart from the paper as follows.
 * - A lane names its row, so results come out in the caller's order.
 * - A row far longer than the next is dealt out to all lanes of a slice, which bounds the padding.
 * - Padding repeats a column of its own row, so an infinity in x spoils no other row.
 * - Columns are 16-bit offsets in each slice that spans few enough; doubles that are all exact as
 *   floats are held as floats.
 * - "sell+triangle" keeps the diagonal apart, and mirrors entries as carry.h describes. */
#include "format/sell.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/carry.h"
#include "format/formats.h"
#include "format/schedule.h"
#include "format/slices.h"
#include "format/storage.h"
#include "format/symmetry.h"
#include "format/window.h"
#include "kernel/bundle_kernels.h"
#include "kernel/csr_kernels.h"

#include <stdatomic.h>
#include <string.h>

typedef struct {
    spx_slice_place start;
    bool has_diagonal; /* all of it, in `diagonal`; otherwise what there is lies in slices */
} window;

typedef struct {
    const spx_sell_kernels *kernels;
    const spx_bundle_kernels *bundle_kernels;
    int64_t size, step_bytes; /* of a scalar, and of a step's values */
    int64_t window_rows;
    bool floats, conjugate;
    window *windows; /* and one more, for the ends */
    spx_slice *slices;
    char *values, *diagonal;
    spx_carry *carry; /* NULL where both triangles are stored */
} sell;

typedef struct {
    const sprax_csr *a;
    const sprax_schedule *schedule;
    bool triangle;
    sell *m;
    atomic_bool needs_doubles;
} conversion;

/* A row of the triangle falls into five runs of columns, which these six positions bound. */
enum { ROW_START, PART_START, DIAGONAL, UPPER, PART_END, ROW_END, CUTS };

/* Returns whether the diagonal is whole, and if so leaves it to `diagonal`, which may be NULL. */
static bool slice_triangle(spx_slicer *slicer, const int64_t *boundary, int64_t first, int rows,
                           char *diagonal)
{
    const sprax_csr *a = slicer->a;
    int64_t cut[CUTS][SPX_WINDOW_ROWS];
    bool whole = true;
    if (rows < 1) return false;
    for (int r = 0; r < rows; r++) {
        const int64_t i = first + r, start = a->start[i], end = a->start[i + 1];
        const int64_t k = spx_first_column_from(a->col, start, end, i);
        cut[ROW_START][r] = start;
        cut[PART_START][r] = spx_first_column_from(a->col, start, k, boundary[0]);
        cut[DIAGONAL][r] = k;
        cut[UPPER][r] = k + (k < end && a->col[k] == i);
        cut[PART_END][r] = spx_first_column_from(a->col, cut[UPPER][r], end, boundary[1]);
        cut[ROW_END][r] = end;
        whole &= cut[UPPER][r] > k;
    }
    spx_slice_rows(slicer, rows, cut[ROW_START], cut[PART_START], SPX_PIECES);
    if (!whole) spx_slice_rows(slicer, rows, cut[DIAGONAL], cut[UPPER], SPX_PIECES);
    spx_slice_rows(slicer, rows, cut[UPPER], cut[PART_END], SPX_MIRRORED_PIECES);
    spx_slice_rows(slicer, rows, cut[PART_END], cut[ROW_END], SPX_PIECES);
    if (whole && diagonal)
        slicer->kernels->pick(rows, cut[DIAGONAL], a->value, spx_element(a->type, diagonal, first));
    return whole;
}

/* Slices the window at row `first` from `at`, and returns where the next would start. Before the
 * streams are allocated, it only measures. */
static window slice_window(const conversion *job, int64_t first, spx_slice_place at)
{
    const sprax_csr *a = job->a;
    const sell *m = job->m;
    const int rows = (int)spx_min(m->window_rows, a->rows - first);
    spx_slicer slicer = {a, m->kernels, m->floats, m->slices, m->values, at, 0};
    bool has_diagonal = false;
    if (job->triangle) {
        const int64_t *boundary = job->schedule->boundary + spx_schedule_part(job->schedule, first);
        has_diagonal = slice_triangle(&slicer, boundary, first, rows, m->diagonal);
    } else {
        spx_slice_rows(&slicer, rows, a->start + first, a->start + first + 1, SPX_WHOLE_ROWS);
    }
    return (window){slicer.at, has_diagonal};
}

static void measure_part(void *data, spx_part part)
{
    conversion *job = data;
    const sprax_csr *a = job->a;
    const int64_t *boundary = job->schedule->boundary + part.index, step = job->m->window_rows;
    for (int64_t i = boundary[0]; i < boundary[1]; i += step) {
        const int64_t first = a->start[i], last = a->start[spx_min(i + step, a->rows)];
        job->m->windows[i / step] = slice_window(job, i, (spx_slice_place){0});
        if (!job->needs_doubles &&
            !job->m->kernels->exact_as_floats(last - first, spx_element(a->type, a->value, first)))
            job->needs_doubles = true;
    }
}

static void fill_part(void *data, spx_part part)
{
    enum { MOST_FETCHED = 1 << 14 }; /* entries; longer rows are streams of their own */
    const conversion *job = data;
    const int64_t *boundary = job->schedule->boundary + part.index, step = job->m->window_rows;
    const int64_t *start = job->a->start;
    for (int64_t i = boundary[0]; i < boundary[1]; i += step) {
        const int64_t last =
            spx_min(start[spx_min(i + step, boundary[1])], start[i] + MOST_FETCHED);
        spx_fetch_entries(job->a, (size_t)job->m->size, start[i], last);
        slice_window(job, i, job->m->windows[i / step].start);
    }
}

static void place(int64_t *size_then_start, int64_t *total)
{
    const int64_t start = *total;
    *total += *size_then_start;
    *size_then_start = start;
}

/* Turns the windows' sizes into their places, with one stream after the other. */
static void place_windows(window *windows, int64_t count, int64_t *heads, int64_t *steps)
{
    windows[count] = (window){0};
    *heads = *steps = 0;
    for (window *w = windows; w <= windows + count; w++) place(&w->start.heads, heads);
    for (int s = 0; s < SPX_SLICE_STREAMS; s++)
        for (window *w = windows; w <= windows + count; w++) place(&w->start.steps[s], steps);
}

static sell empty_sell(const sprax_csr *a, sprax_schedule *schedule)
{
    return (sell){.kernels = spx_kernels(&spx_sell_group, a->type),
                  .bundle_kernels = spx_kernels(&spx_bundle_group, a->type),
                  .size = (int64_t)sprax_type_size(a->type),
                  .window_rows = spx_schedule_windows(a, schedule, 1)};
}

static sprax_status convert(const sprax_csr *a, spx_symmetry symmetry, sprax_schedule *schedule,
                            void **self)
{
    SPX_TRY(spx_format_refuse_long(a, "sell"));
    sell *m = *self = spx_alloc(1, sizeof *m);
    if (!m) return SPRAX_ERROR_MEMORY;
    *m = empty_sell(a, schedule);
    m->conjugate = symmetry == SPX_HERMITIAN;
    conversion job = {a, schedule, symmetry != SPX_UNSYMMETRIC, m, false};

    const int64_t count = (a->rows + m->window_rows - 1) / m->window_rows;
    m->windows = spx_alloc(count + 1, sizeof *m->windows);
    if (!m->windows) return SPRAX_ERROR_MEMORY;
    spx_parallel_for(schedule->parts, schedule->parts, measure_part, &job);
    int64_t heads, steps;
    place_windows(m->windows, count, &heads, &steps);
    SPX_TRY(spx_poll_interrupt());

    m->floats = !job.needs_doubles;
    m->step_bytes = spx_step_bytes(a->type, m->floats);
    const int64_t diagonal_bytes = job.triangle ? a->rows * m->size : 0;
    m->slices = spx_alloc_stream(heads, sizeof *m->slices);
    m->values = spx_alloc_stream(steps * m->step_bytes + diagonal_bytes, 1);
    if (!m->slices || !m->values) return SPRAX_ERROR_MEMORY;
    m->diagonal = m->values + steps * m->step_bytes;
    if (job.triangle)
        SPX_TRY(spx_carry_create(a, schedule, 1, (size_t)m->size * SPRAX_BUNDLE, &m->carry));
    spx_parallel_for(schedule->parts, schedule->parts, fill_part, &job);

    schedule->bytes = heads * (int64_t)sizeof(spx_slice) + steps * m->step_bytes + diagonal_bytes +
                      count * (int64_t)sizeof(window);
    return SPRAX_OK;
}

static sprax_status sell_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    return convert(a, SPX_UNSYMMETRIC, schedule, self);
}

static sprax_status triangle_create(const sprax_csr *a, sprax_schedule *schedule, void **self)
{
    spx_symmetry symmetry;
    SPX_TRY(spx_csr_need_symmetry(a, spx_format_sell_triangle.name, &symmetry));
    return convert(a, symmetry, schedule, self);
}

static void multiply(const sell *m, int64_t begin, int64_t end, bool bundled, const char *x,
                     char *y)
{
    const int64_t size = bundled ? m->size * SPRAX_BUNDLE : m->size;
    const window *w = m->windows + begin / m->window_rows;
    for (int64_t i = begin; i < end; i += m->window_rows, w++) {
        const int64_t rows = spx_min(m->window_rows, end - i);
        char *result = y + (i - begin) * size;
        spx_window view = {.slices = m->slices + w->start.heads,
                           .end = m->slices + w[1].start.heads,
                           .first_row = i,
                           .floats = m->floats,
                           .conjugate = m->conjugate};
        for (int s = 0; s < SPX_SLICE_STREAMS; s++)
            view.values[s] = m->values + w->start.steps[s] * m->step_bytes;

        void *sums = m->carry ? spx_carry_advance(m->carry, i, size)
                              : memset(result, 0, (size_t)(rows * size));
        if (m->carry) {
            view.upcoming[0] = m->diagonal + i * m->size;
            view.upcoming[1] = result;
            view.upcoming[2] = x + spx_carry_horizon(m->carry, i) * size;
        }
        (bundled ? m->bundle_kernels->add_slices : m->kernels->add)(&view, x, sums);
        if (w->has_diagonal)
            (bundled ? m->bundle_kernels->finish_slices : m->kernels->finish)(
                rows, sums, m->diagonal + i * m->size, x + i * size, result);
        else if (m->carry)
            memcpy(result, sums, (size_t)(rows * size));
    }
}

static void sell_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    multiply(self, begin, end, false, x, y);
}

static void sell_bundle_rows(const void *self, int64_t begin, int64_t end, const void *x, void *y)
{
    multiply(self, begin, end, true, x, y);
}

static void sell_destroy(void *self)
{
    sell *m = self;
    spx_carry_destroy(&m->carry);
    spx_free(m->windows);
    spx_free(m->slices);
    spx_free(m->values);
    spx_free(m);
}

const sprax_format spx_format_sell = {.name = "sell",
                                      .create = sell_create,
                                      .rows = sell_rows,
                                      .bundle_rows = sell_bundle_rows,
                                      .destroy = sell_destroy};

const sprax_format spx_format_sell_triangle = {.name = "sell+triangle",
                                               .create = triangle_create,
                                               .rows = sell_rows,
                                               .bundle_rows = sell_bundle_rows,
                                               .destroy = sell_destroy};

spx_sell_size spx_sell_estimate(const sprax_csr *a, bool triangle, int64_t sample_entries)
{
    int64_t boundary[SPX_MAX_THREADS + 1];
    sprax_schedule schedule = spx_schedule_start(a, spx_product_parts(a), boundary);
    sell m = empty_sell(a, &schedule);
    const conversion job = {a, &schedule, triangle, &m, false};
    const int64_t count = (a->rows + m.window_rows - 1) / m.window_rows;
    const int64_t samples =
        spx_min(sample_entries / (spx_csr_entries(a) / spx_max(count, 1) + 1) + 1, count);

    int64_t heads = 0, steps = 0, work = 0;
    bool floats = m.kernels != NULL;
    for (int64_t s = 0; s < samples; s++) {
        const int64_t i = (2 * s + 1) * count / (2 * samples) * m.window_rows;
        const int64_t end = spx_min(i + m.window_rows, a->rows),
                      entries = a->start[end] - a->start[i];
        const spx_slice_place size = slice_window(&job, i, (spx_slice_place){0}).start;
        heads += size.heads;
        for (int t = 0; t < SPX_SLICE_STREAMS; t++) steps += size.steps[t];
        work += entries + end - i;
        floats = floats &&
                 m.kernels->exact_as_floats(entries, spx_element(a->type, a->value, a->start[i]));
    }
    const double scale = (double)(spx_csr_entries(a) + a->rows) / (double)spx_max(work, 1);
    const int64_t bytes =
        heads * (int64_t)sizeof(spx_slice) + steps * spx_step_bytes(a->type, floats);
    return (spx_sell_size){scale * (double)(steps * SPX_SLICE_LANES),
                           scale * (double)bytes + (double)(triangle ? a->rows * m.size : 0)};
}
