/* The matrix of the NAS Parallel Benchmarks' CG kernel (Bailey and others 1991; makea in NPB 3):
 *
 *     A = sum of w_i v_i v_i^T + (rcond - shift) I,   w_i = rcond^(i / n),
 *
 * for sparse random vectors v_i. It is negative definite, and symmetric only up to rounding. The
 * reference adds the outer products one after the other. We make a row from the vectors that reach
 * it, in the same order and so with the same bits. Every rank draws all the vectors. */
#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "gallery/generator.h"

#include <math.h>

static const double rcond = 0.1;

/* In the order of the letters in gallery.c. */
static const struct {
    int64_t n, nonzer;
    double shift;
} classes[] = {{1400, 7, 10},     {7000, 8, 12},      {14000, 11, 20},     {75000, 13, 60},
               {150000, 15, 110}, {1500000, 21, 500}, {9000000, 26, 1500}, {54000000, 31, 5000}};

typedef struct {
    sprax_csr vectors, by_position;
    double *weight, shift;
} outer_products;

static double draw(uint64_t *state)
{
    *state = *state * UINT64_C(1220703125) & ((UINT64_C(1) << 46) - 1); /* 5^13 s mod 2^46 */
    return (double)*state * 0x1p-46;
}

/* Where `position` is among col[begin] to col[end], or else `end`. */
static int64_t find(const int32_t *col, int64_t begin, int64_t end, int64_t position)
{
    while (begin < end && col[begin] != position) begin++;
    return begin;
}

static sprax_status draw_vectors(int64_t nonzer, sprax_csr *v)
{
    double *value = v->value, span = 1;
    while (span < (double)v->cols) span *= 2;
    uint64_t state = 314159265;
    draw(&state);
    for (int64_t i = 0, end = 0; i < v->rows; v->start[++i] = end) {
        if (i % 4096 == 0) SPX_TRY(spx_poll_interrupt());
        const int64_t begin = end;
        while (end - begin < nonzer) {
            value[end] = draw(&state);
            const int64_t position = (int64_t)(span * draw(&state));
            if (position < v->cols && find(v->col, begin, end, position) == end)
                v->col[end++] = (int32_t)position;
        }
        const int64_t own = find(v->col, begin, end, i);
        v->col[own] = (int32_t)i;
        value[own] = 0.5;
        end += own == end;
    }
    return SPRAX_OK;
}

static void write_row(const void *data, int64_t r, spx_row_writer *row)
{
    const outer_products *p = data;
    const sprax_csr *v = &p->vectors, *reaching = &p->by_position;
    for (int64_t k = reaching->start[r]; k < reaching->start[r + 1]; k++) {
        const int64_t i = reaching->col[k];
        const double scale = p->weight[i] * ((const double *)reaching->value)[k];
        for (int64_t m = v->start[i]; m < v->start[i + 1]; m++) {
            const double term = ((const double *)v->value)[m] * scale;
            spx_row_put(row, v->col[m], v->col[m] == r && r == i ? term + rcond - p->shift : term);
        }
    }
}

static sprax_status generate(int64_t n, int64_t nonzer, outer_products *p, spx_generated *a)
{
    SPX_TRY(
        spx_gallery_check_size(a, (double)n, (double)n, (double)(n * (nonzer + 1) * (nonzer + 3))));
    SPX_TRY(spx_csr_allocate(SPRAX_DOUBLE, n, n, n * (nonzer + 1), &p->vectors));
    SPX_TRY(draw_vectors(nonzer, &p->vectors));
    SPX_TRY(spx_csr_transpose(&p->vectors, false, &p->by_position));
    p->weight = spx_alloc(n, sizeof *p->weight);
    if (!p->weight) return SPRAX_ERROR_MEMORY;
    const double ratio = pow(rcond, 1 / (double)n);
    for (int64_t i = 0; i < n; i++) p->weight[i] = i ? p->weight[i - 1] * ratio : 1;
    return spx_gallery_build(&(spx_row_recipe){n, n, write_row, p, false}, a);
}

sprax_status spx_generate_nas_cg(const int64_t *argument, spx_generated *a)
{
    outer_products p = {.shift = classes[argument[0]].shift};
    const sprax_status status =
        generate(classes[argument[0]].n, classes[argument[0]].nonzer, &p, a);
    spx_csr_free(&p.vectors);
    spx_csr_free(&p.by_position);
    spx_free(p.weight);
    return status;
}
