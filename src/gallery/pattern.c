/* Patterns that favour or defeat one storage format each, after Mehrez and others' test set.
 * Values are random, and the diagonal dominates each row, so the square ones can be solved. */
#include "base/scalar.h"
#include "base/status.h"
#include "gallery/generator.h"

typedef struct {
    int64_t n;
    int64_t lower, upper; /* diagonals on each side of the main one */
    int64_t full_rows, full_cols;
} shape;

static void put_range(int64_t i, int64_t first, int64_t end, int64_t length, spx_row_writer *row)
{
    if (!row->value) {
        row->count += end - first;
        return;
    }
    for (int64_t j = first; j < end; j++) {
        const double u = spx_random_fraction((uint64_t)i, j);
        spx_row_put(row, j, j == i ? (double)length + u : -u);
    }
}

static void write_shaped_row(const void *data, int64_t i, spx_row_writer *row)
{
    const shape *s = data;
    const bool is_full = i < s->full_rows;
    const int64_t first = is_full ? 0 : spx_max(i - s->lower, s->full_cols);
    const int64_t end = is_full ? s->n : spx_max(spx_min(i + s->upper + 1, s->n), first);
    const int64_t length = s->full_cols + end - first;
    put_range(i, 0, s->full_cols, length, row);
    put_range(i, first, end, length, row);
}

static sprax_status generate_shape(shape s, spx_generated *a)
{
    s.full_rows = spx_min(s.full_rows, s.n);
    s.full_cols = spx_min(s.full_cols, s.n);
    const double n = (double)s.n;
    const double lower = (double)spx_min(s.lower, s.n - 1),
                 upper = (double)spx_min(s.upper, s.n - 1);
    const double band = n * (lower + upper + 1) - (lower * (lower + 1) + upper * (upper + 1)) / 2;
    SPX_TRY(spx_gallery_check_size(a, n, n, band + n * (double)(s.full_rows + s.full_cols)));
    return spx_gallery_build(&(spx_row_recipe){s.n, s.n, write_shaped_row, &s, true}, a);
}

sprax_status spx_generate_diagonal(const int64_t *argument, spx_generated *a)
{
    return generate_shape((shape){.n = argument[0]}, a);
}

sprax_status spx_generate_banded(const int64_t *argument, spx_generated *a)
{
    return generate_shape((shape){.n = argument[0], .lower = argument[1], .upper = argument[2]}, a);
}

sprax_status spx_generate_triangular(const int64_t *argument, spx_generated *a)
{
    return generate_shape((shape){.n = argument[0], .lower = argument[0]}, a);
}

sprax_status spx_generate_matrow(const int64_t *argument, spx_generated *a)
{
    return generate_shape((shape){.n = argument[0], .full_rows = argument[1]}, a);
}

sprax_status spx_generate_matcol(const int64_t *argument, spx_generated *a)
{
    return generate_shape((shape){.n = argument[0], .full_cols = argument[1]}, a);
}

typedef struct {
    int64_t cols, mean_length;
    uint64_t seed;
} scatter;

/* Lengths are uniform from 1 to twice the mean less 1, before repeated columns merge. */
static void write_random_row(const void *data, int64_t i, spx_row_writer *row)
{
    const scatter *s = data;
    const uint64_t stream = spx_random_bits(s->seed, i);
    const int64_t length = 1 + (int64_t)(stream % (uint64_t)(2 * s->mean_length - 1));
    if (!row->value) {
        row->count = length;
        return;
    }
    spx_row_put(row, i % s->cols, (double)length + spx_random_fraction(stream, 0));
    for (int64_t k = 1; k < length; k++)
        spx_row_put(row, (int64_t)(spx_random_bits(stream, 2 * k) % (uint64_t)s->cols),
                    2 * spx_random_fraction(stream, 2 * k + 1) - 1);
}

sprax_status spx_generate_random(const int64_t *argument, spx_generated *a)
{
    const int64_t rows = argument[0], cols = argument[1];
    const scatter s = {cols, spx_min(argument[2], cols), (uint64_t)argument[3]};
    SPX_TRY(spx_gallery_check_size(a, (double)rows, (double)cols,
                                   (double)rows * (double)s.mean_length));
    return spx_gallery_build(&(spx_row_recipe){rows, cols, write_random_row, &s, false}, a);
}
