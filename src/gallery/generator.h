/* What the generators share. Each describes one row at a time, as a pure function of the row's
 * number, so rows can be counted and then written by any threads and ranks. */
#ifndef SPX_GALLERY_GENERATOR_H
#define SPX_GALLERY_GENERATOR_H

#include "base/hash.h"
#include "gallery/gallery.h"

/* Takes a row's entries, in any order; repeated ones add up. While counting, `value` is NULL. */
typedef struct {
    int32_t *col;
    int64_t *wide_col; /* in place of `col` */
    double *value;
    int64_t count;
} spx_row_writer;

static inline void spx_row_put(spx_row_writer *row, int64_t col, double value)
{
    if (row->col) row->col[row->count] = (int32_t)col;
    if (row->wide_col) row->wide_col[row->count] = col;
    if (row->value) row->value[row->count] = value;
    row->count++;
}

typedef struct {
    int64_t rows, cols;
    void (*write_row)(const void *data, int64_t i, spx_row_writer *row);
    const void *data;
    bool is_in_order; /* each row's columns rise */
} spx_row_recipe;

/* Refuses a matrix of about this size if it is past the limits or would not fit in memory. */
sprax_status spx_gallery_check_size(const spx_generated *a, double rows, double cols,
                                    double entries);

/* Builds this rank's rows, in double precision. Check its size first. */
sprax_status spx_gallery_build(const spx_row_recipe *recipe, spx_generated *made);

/* The stream of an unordered pair. */
static inline uint64_t spx_random_pair(uint64_t seed, int64_t i, int64_t j)
{
    return spx_random_bits(spx_random_bits(seed, i < j ? i : j), i < j ? j : i);
}

/* A random relabelling of [0, n) within consecutive windows, as 2 n numbers for spx_free: each
 * item's label, then each label's item. NULL if memory runs out. */
int32_t *spx_random_labels(int64_t n, int64_t window, uint64_t seed);

/* The generators. They get their arguments in the order of gallery.c's table, within its bounds. */
typedef sprax_status spx_generator(const int64_t *argument, spx_generated *a);

spx_generator spx_generate_poisson5, spx_generate_poisson7, spx_generate_poisson9,
    spx_generate_poisson27, spx_generate_diffusion7, spx_generate_diffusion27;
spx_generator spx_generate_diagonal, spx_generate_banded, spx_generate_triangular,
    spx_generate_matrow, spx_generate_matcol, spx_generate_random;
spx_generator spx_generate_power_law, spx_generate_mesh, spx_generate_nas_cg;

#endif
