#include "kernel/bundle_kernels.h"

#define SPX_MOST_LANES (4 << SPX_COMPLEX)
#include "kernel/simd.h"

enum {
    VECS = SPRAX_BUNDLE / VEC_SCALARS,
    LANES = SPX_SLICE_LANES,
    VALUES_AHEAD = 2048,
    ROWS_AHEAD = 32
};

/* One row of a bundle. */
typedef struct __attribute__((packed, may_alias)) {
    vec part[VECS];
} bundle;

static const bundle zeros;

ALWAYS_INLINE bundle add_times(bundle sum, scalar a, bundle x)
{
    UNROLLED
    for (int v = 0; v < VECS; v++)
        sum.part[v] = vec_add_product(sum.part[v], x.part[v], vec_splat(a));
    return sum;
}

/* Where row i lies in the first vector. Under an order, it starts fetching a later row. */
ALWAYS_INLINE scalar *locate(const spx_columns *x, int64_t i)
{
    scalar *values = x->values;
    if (!x->order) return values + i;
    const scalar *later = values + x->order[spx_min(i + ROWS_AHEAD, x->length - 1)];
    for (int c = 0; c < x->count; c++) __builtin_prefetch(later + c * x->length);
    return values + x->order[i];
}

static bool interleave(const spx_columns *columns, int64_t begin, int64_t end, void *interleaved)
{
    const spx_columns x = *columns;
    scalar *restrict to = interleaved;
    int64_t i = begin;
    if (!x.order && x.count == SPRAX_BUNDLE) /* the usual case, which the compiler vectorises */
        for (const scalar *from = x.values; i < end; i++)
            for (int c = 0; c < SPRAX_BUNDLE; c++) *to++ = from[c * x.length + i];
    for (; i < end; i++, to += SPRAX_BUNDLE) {
        const scalar *from = locate(&x, i);
        for (int c = 0; c < SPRAX_BUNDLE; c++) to[c] = c < x.count ? from[c * x.length] : 0;
    }
    return all_finite((end - begin) * SPRAX_BUNDLE, interleaved);
}

static void separate(const void *interleaved, int64_t begin, int64_t end,
                     const spx_columns *columns)
{
    const spx_columns y = *columns;
    const scalar *restrict from = interleaved;
    int64_t i = begin;
    if (!y.order && y.count == SPRAX_BUNDLE)
        for (scalar *to = y.values; i < end; i++)
            for (int c = 0; c < SPRAX_BUNDLE; c++) to[c * y.length + i] = *from++;
    for (; i < end; i++, from += SPRAX_BUNDLE) {
        scalar *to = locate(&y, i);
        for (int c = 0; c < SPRAX_BUNDLE; c++)
            if (c < y.count) to[c * y.length] = from[c];
    }
}

static void csr_rows(const sprax_csr *a, int64_t begin, int64_t end, const void *input,
                     void *output)
{
    const scalar *value = a->value;
    const bundle *x = input;
    bundle *y = output;
    for (int64_t i = begin; i < end; i++) {
        bundle sum = zeros;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            sum = add_times(sum, value[k], x[a->col[k]]);
        y[i - begin] = sum;
    }
}

/* Four lanes of a slice, from `lane`: more would not fit the registers. */
ALWAYS_INLINE void add_lanes(const spx_window *window, const spx_slice *slice, const void *values,
                             int lane, const bundle *x, bundle *y, bool floats, size_t width,
                             bool mirrored)
{
    enum { FOUR = 4 };
    const bundle *x_base = x + slice->base;
    bundle *y_base = mirrored ? y + (slice->base - window->first_row) : y, sum[FOUR], x_own[FOUR];
    const bool adjoint = window->conjugate;
    UNROLLED
    for (int l = 0; l < FOUR; l++) {
        sum[l] = zeros;
        x_own[l] = mirrored ? x[window->first_row + slice->row[lane + l]] : zeros;
    }
    for (int64_t slot = lane, end = (int64_t)slice->steps * LANES; slot < end; slot += LANES) {
        const float *narrow = (const float *)values + slot * REALS_PER_SCALAR;
        const scalar *exact = floats ? NULL : (const scalar *)values + slot;
        prefetch_ahead(floats ? (const void *)narrow : exact, VALUES_AHEAD);
        UNROLLED
        for (int l = 0; l < FOUR; l++, narrow += REALS_PER_SCALAR) {
            const scalar a = floats ? make_scalar(narrow[0], narrow[SPX_COMPLEX]) : exact[l];
            const size_t j = index_at(slice + 1, width, slot + l);
            sum[l] = add_times(sum[l], a, x_base[j]);
            if (mirrored) y_base[j] = add_times(y_base[j], adjoint ? conjugate(a) : a, x_own[l]);
        }
    }
    UNROLLED
    for (int l = 0; l < FOUR; l++)
        for (int v = 0; v < VECS; v++) y[slice->row[lane + l]].part[v] += sum[l].part[v];
}

static void add_slices(spx_window *window, const void *x, void *y)
{
    const size_t value_size = window->floats ? REALS_PER_SCALAR * sizeof(float) : sizeof(scalar);
    for (const spx_slice *slice = window->slices; slice < window->end;) {
        const char **values = &window->values[window->turn++ % SPX_SLICE_STREAMS];
        const bool wide = slice->kind & SPX_SLICE_WIDE, mirrored = slice->kind & SPX_SLICE_MIRRORED;
        for (int lane = 0; lane < LANES; lane += 4) {
            if (wide || window->floats)
                add_lanes(window, slice, *values, lane, x, y, window->floats, wide ? 4 : 2,
                          mirrored);
            else if (mirrored)
                add_lanes(window, slice, *values, lane, x, y, false, 2, true);
            else
                add_lanes(window, slice, *values, lane, x, y, false, 2, false);
        }
        *values += value_size * LANES * slice->steps;
        slice += 1 + ((size_t)slice->steps << wide);
    }
}

static void finish_slices(int64_t n, const void *sums, const void *diagonal, const void *x, void *y)
{
    for (int64_t i = 0; i < n; i++)
        ((bundle *)y)[i] = add_times(((const bundle *)sums)[i], ((const scalar *)diagonal)[i],
                                     ((const bundle *)x)[i]);
}

/* Adds the node's blocks to its rows, `own`. `height` is a constant. */
ALWAYS_INLINE void add_node(const spx_blocks *m, const int64_t *start, const bundle *x, int64_t row,
                            int64_t first_row, bundle *sums, bundle *own, int height)
{
    const int width = m->width;
    const bool adjoint = m->conjugate;
    bundle sum[SPX_LARGEST_BLOCK];
    UNROLLED
    for (int r = 0; r < height; r++) sum[r] = zeros;
    for (int64_t k = start[0], plain_end = start[1], end = start[1 + m->triangle]; k < end; k++) {
        const scalar *a = (const scalar *)m->value + k * height * width;
        for (int64_t j = m->col[k], last = j + width; j < last; j++, a++) {
            prefetch_ahead(a + (width - (last - j)) * (height - 1), VALUES_AHEAD);
            UNROLLED
            for (int64_t r = 0; r < height; r++) sum[r] = add_times(sum[r], a[r * width], x[j]);
            if (k < plain_end) continue;
            bundle mirror = sums[j - first_row];
            UNROLLED
            for (int64_t r = 0; r < height; r++)
                mirror =
                    add_times(mirror, adjoint ? conjugate(a[r * width]) : a[r * width], x[row + r]);
            sums[j - first_row] = mirror;
        }
    }
    UNROLLED
    for (int r = 0; r < height; r++) own[r] = sum[r];
}

static void multiply_blocks(const spx_blocks *m, int64_t begin, int64_t end, const void *x,
                            void *sums, void *y)
{
    const int64_t first_row = begin * m->height;
    for (int64_t place = begin; place < end; place++) {
        const int64_t *start = spx_place_start(m, place),
                      offset = (int64_t)m->node[place] * m->height;
#define HEIGHT(h)                                                                                  \
    if (m->height == (h))                                                                          \
        add_node(m, start, x, first_row + offset, first_row, sums, (bundle *)y + offset, h);
        HEIGHT(1) HEIGHT(2) HEIGHT(3) HEIGHT(4) HEIGHT(5) HEIGHT(6)
    }
    if (!m->triangle) return;
    for (int64_t i = 0; i < (end - begin) * m->height; i++)
        for (int v = 0; v < VECS; v++)
            ((bundle *)y)[i].part[v] += ((const bundle *)sums)[i].part[v];
}

const spx_bundle_kernels SPX_INSTANCE = {interleave, separate,      csr_rows,
                                         add_slices, finish_slices, multiply_blocks};
