/* A vector runs along a row of a block, so that one load of it serves the block and its mirror.
 *
 * A hole in a block is held as -0, and no entry is. Holes would spread an infinity in x to rows
 * that do not use it, so where one shows up a plain loop that skips them takes over. */
#include "kernel/block_kernels.h"

#define SPX_MOST_LANES (4 << SPX_COMPLEX)
#include "kernel/simd.h"

#define VECS_FOR(scalars) (((scalars) + VEC_SCALARS - 1) / VEC_SCALARS)

enum { CACHE_LINE = 64, VALUES_AHEAD = 2560, INDICES_AHEAD = 256 };

static int carried_size(int height)
{
    return VECS_FOR(height) * VEC_SCALARS;
}

static void fill(const sprax_csr *a, const int64_t *first, const int64_t *last, int64_t block,
                 const spx_blocks *m)
{
    const scalar *value = a->value;
    const int width = m->width, first_col = m->col[block];
    scalar *row = (scalar *)m->value + block * m->height * width;
    for (int r = 0; r < m->height; r++, row += width) {
        if (last[r] - first[r] < width)
            for (int c = 0; c < width; c++) row[c] = make_scalar((real)-0.0, 0);
        for (int64_t k = first[r]; k < last[r]; k++)
            row[a->col[k] - first_col] =
                make_scalar(real_part(value[k]) + 0, imaginary_part(value[k]));
    }
}

static bool is_hole(scalar a)
{
    return real_part(a) == 0 && signbit(real_part(a));
}

/* The plain loop. Without `add_mirrors`, the sums are taken to hold them already. */
static void multiply_skipping_holes(const spx_blocks *m, int64_t begin, int64_t end,
                                    const scalar *x, bool add_mirrors, scalar *sums, scalar *y)
{
    const int height = m->height, width = m->width, padded = carried_size(height);
    for (int64_t i = begin * height; i < end * height; i++) {
        const int64_t *start = spx_place_start(m, i / height), r = i % height;
        const int64_t row = (begin + m->node[i / height]) * height + r;
        scalar sum = 0;
        for (int64_t k = start[0]; k < start[1 + m->triangle]; k++)
            for (int c = 0; c < width; c++) {
                const scalar a = ((const scalar *)m->value)[(k * height + r) * width + c];
                if (is_hole(a)) continue;
                sum += times(a, x[m->col[k] + c]);
                if (add_mirrors && k >= start[1])
                    sums[(m->col[k] / width - begin) * padded + c] +=
                        times(m->conjugate ? conjugate(a) : a, x[row]);
            }
        y[row - begin * height] = sum;
    }
}

/* own[r] += row r of the block times x, lane by lane; with `x_own`, also mirror += block^T x_own.
 * Loads run on into the next row: those lanes meet zeros in x, and padding in `mirror`. */
ALWAYS_INLINE void add_block(const scalar *block, const scalar *x, const vec *x_own, vec flip,
                             vec *own, scalar *mirror, int height, int width)
{
    const size_t bytes = sizeof(scalar) * height * width;
    const size_t fetched = bytes - bytes / 8; /* the processor fills small gaps itself */
    UNROLLED
    for (size_t line = 0; line < fetched; line += CACHE_LINE)
        prefetch_ahead(block, VALUES_AHEAD + line);
    UNROLLED
    for (int c = 0; c < width; c += VEC_SCALARS) {
        const vec x_part =
            width - c < VEC_SCALARS ? vec_load_first(x + c, width - c) : vec_load(x + c);
        vec mirrored = -(vec){0};
        UNROLLED
        for (int r = 0; r < height; r++) {
            const scalar *row = block + r * width + c;
            const vec a = x_own ? vec_load_once(row) : vec_load(row);
            own[r] = vec_add_product(own[r], a, x_part);
            if (x_own) mirrored = vec_add_product(mirrored, SPX_COMPLEX ? a * flip : a, x_own[r]);
        }
        if (x_own) vec_store(vec_load(mirror + c) + mirrored, mirror + c);
    }
}

/* `height` and `width` are constants, so that each shape has unrolled loops of its own. */
ALWAYS_INLINE void multiply_shape(spx_blocks m, int64_t begin, int64_t end, const scalar *x,
                                  scalar *sums, scalar *y, int height, int width)
{
    const bool triangle = height == width && m.triangle;
    const int64_t padded = carried_size(height);
    const vec flip = vec_splat(make_scalar(1, m.conjugate ? -1 : 1));

    for (int64_t place = begin; place < end; place++) {
        const int64_t node = m.node[place];
        const int64_t *start = spx_place_start(&m, place);
        const int32_t *col = m.col + *start;
        const scalar *block = (const scalar *)m.value + *start * height * width;
        prefetch_ahead(start, INDICES_AHEAD);
        prefetch_ahead(col, INDICES_AHEAD);
        vec own[SPX_LARGEST_BLOCK], x_own[SPX_LARGEST_BLOCK];
        UNROLLED
        for (int r = 0; r < height; r++) own[r] = (vec){0};
        for (const int32_t *last = m.col + *++start; col < last; col++, block += height * width)
            add_block(block, x + *col, NULL, flip, own, NULL, height, width);
        if (triangle) {
            UNROLLED
            for (int r = 0; r < height; r++) x_own[r] = vec_splat(x[(begin + node) * height + r]);
            for (const int32_t *last = m.col + *++start; col < last; col++, block += height * width)
                add_block(block, x + *col, x_own, flip, own,
                          sums + ((uint32_t)*col / (uint32_t)width - begin) * padded, height,
                          width);
        }
        UNROLLED
        for (int r = 0; r < height; r++) y[node * height + r] = vec_sum(own[r]);
    }
}

ALWAYS_INLINE void add_carried(int64_t nodes, const scalar *restrict sums, scalar *restrict y,
                               int height)
{
    for (int64_t node = 0; node < nodes; node++, sums += carried_size(height), y += height) {
        UNROLLED
        for (int r = 0; r < height; r++) y[r] += sums[r];
    }
}

static void multiply(const spx_blocks *m, int64_t begin, int64_t end, const void *input, void *sums,
                     void *y)
{
    const scalar *x = input;
    const int64_t rows = (end - begin) * m->height;
    const bool spreads = m->triangle && !all_finite(rows, x + begin * m->height);
#define MULTIPLY(h, w)                                                                             \
    if (!spreads && m->height == (h) && m->width == (w))                                           \
        multiply_shape(*m, begin, end, x, sums, y, h, w);
    SPX_BLOCK_SHAPES(MULTIPLY)
    if (spreads || !all_finite(rows, y))
        multiply_skipping_holes(m, begin, end, x, spreads, sums, y);
#define ADD_CARRIED(h, w)                                                                          \
    if ((h) == (w) && m->triangle && m->height == (h)) add_carried(end - begin, sums, y, h);
    SPX_BLOCK_SHAPES(ADD_CARRIED)
}

const spx_block_kernels SPX_INSTANCE = {carried_size, fill, multiply};
