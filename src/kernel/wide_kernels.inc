#include "base/scalar.h"
#include "kernel/simd.h"
#include "kernel/wide_kernels.h"

/* A pass over a row of A fills this many vectors of a wide row. */
enum { PASS_VECTORS = 4, PASS = PASS_VECTORS * VEC_SCALARS };

enum { ENTRIES_AHEAD = 24, VALUES_AHEAD = 2048, CACHE_LINE = 64 };

/* Whether row i of A spans so much of x that its wide rows are worth fetching early. */
static bool reaches_far(const sprax_csr *a, int64_t i, int64_t width)
{
    enum { NEAR_BYTES = 2 << 20 };
    const int64_t first = a->start[i], last = a->start[i + 1] - 1;
    const int64_t span = first < last ? a->col[last] - a->col[first] : a->cols;
    return span * width > NEAR_BYTES / (int64_t)sizeof(scalar);
}

ALWAYS_INLINE void vec_store_first(vec v, scalar *p, int n)
{
    if (n == VEC_SCALARS) {
        vec_store(v, p);
        return;
    }
    UNROLLED
    for (int i = 0; i < VEC_SCALARS - 1; i++)
        if (i < n) p[i] = vec_at(v, i);
}

/* Vector v of n scalars of a wide row, which take `vectors` vectors. */
ALWAYS_INLINE vec load_piece(const scalar *row, int v, int vectors, int n)
{
    row += v * VEC_SCALARS;
    return v + 1 < vectors || n == vectors * VEC_SCALARS ? vec_load(row)
                                                         : vec_load_first(row, n - v * VEC_SCALARS);
}

ALWAYS_INLINE void fetch_wide_row(const scalar *row, int vectors)
{
    UNROLLED
    for (size_t b = 0; b < vectors * sizeof(vec); b += CACHE_LINE) prefetch_ahead(row, b);
    if (vectors > 1) prefetch_ahead(row, vectors * sizeof(vec) - 1);
}

ALWAYS_INLINE void add_entry(scalar value, const scalar *row, int vectors, int n, vec *sum)
{
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sum[v] = vec_add_product(sum[v], load_piece(row, v, vectors, n), vec_splat(value));
}

/* The first n scalars of each wide row. `vectors` is a constant. With only one, entries take turns
 * between two sums, or each would wait for the one before. */
ALWAYS_INLINE void wide_pass(sprax_csr a, int64_t begin, int64_t end, int64_t width,
                             const scalar *x, scalar *y, int vectors, int n)
{
    const scalar *value = a.value;
    const bool fetches = vectors > 1 && reaches_far(&a, (begin + end) / 2, width);
    for (int64_t i = begin; i < end; i++) {
        const int64_t last = a.start[i + 1];
        const int32_t *later =
            a.col + (last + ENTRIES_AHEAD <= a.start[a.rows] ? ENTRIES_AHEAD : 0);
        vec sum[PASS_VECTORS] = {0};
        int64_t k = a.start[i];
        for (; vectors == 1 && k + 1 < last; k += 2) {
            prefetch_ahead(value + k, VALUES_AHEAD);
            add_entry(value[k], x + a.col[k] * width, 1, n, &sum[0]);
            add_entry(value[k + 1], x + a.col[k + 1] * width, 1, n, &sum[1]);
        }
        if (vectors == 1) sum[0] += sum[1];
        for (; k < last; k++) {
            if (fetches) fetch_wide_row(x + later[k] * width, vectors);
            add_entry(value[k], x + a.col[k] * width, vectors, n, sum);
        }
        UNROLLED
        for (int v = 0; v < vectors; v++)
            vec_store_first(sum[v], y + i * width + v * VEC_SCALARS,
                            v + 1 < vectors ? VEC_SCALARS : n - v * VEC_SCALARS);
    }
}

/* Two columns, such as the parts of a complex vector, fill too little of a vector to mask it. */
static void pair_rows(sprax_csr a, int64_t begin, int64_t end, const scalar *x, scalar *y)
{
    typedef real pair
        __attribute__((vector_size(2 * sizeof(real)), aligned(sizeof(real)), may_alias));
    const real *value = a.value;
    const pair *from = (const pair *)x;
    for (int64_t i = begin; i < end; i++) {
        pair even = {0}, odd = {0};
        int64_t k = a.start[i];
        const int64_t last = a.start[i + 1];
        prefetch_ahead(value + k, VALUES_AHEAD);
        for (; k + 1 < last; k += 2) {
            even += value[k] * from[a.col[k]];
            odd += value[k + 1] * from[a.col[k + 1]];
        }
        if (k < last) even += value[k] * from[a.col[k]];
        ((pair *)y)[i] = even + odd;
    }
}

static void rows(const sprax_csr *a, int64_t begin, int64_t end, int64_t width, const void *input,
                 void *output)
{
    enum { ROWS_IN_CACHE = 16 };
    if (width == 2 && !SPX_COMPLEX) {
        pair_rows(*a, begin, end, input, output);
        return;
    }
    const int64_t step = width > PASS ? ROWS_IN_CACHE : end - begin;
    for (int64_t i = begin; i < end; i += step)
        for (int64_t c = 0; c < width; c += PASS) {
            const int n = (int)spx_min(width - c, PASS);
#define WIDE_PASS(vectors, scalars)                                                                \
    wide_pass(*a, i, spx_min(i + step, end), width, (const scalar *)input + c,                     \
              (scalar *)output + c, vectors, scalars)
            if (n == PASS)
                WIDE_PASS(4, PASS);
            else if (n > 3 * VEC_SCALARS)
                WIDE_PASS(4, n);
            else if (n > 2 * VEC_SCALARS)
                WIDE_PASS(3, n);
            else if (n == 2 * VEC_SCALARS)
                WIDE_PASS(2, 2 * VEC_SCALARS);
            else if (n > VEC_SCALARS)
                WIDE_PASS(2, n);
            else if (n == VEC_SCALARS)
                WIDE_PASS(1, VEC_SCALARS);
            else
                WIDE_PASS(1, n);
        }
}

ALWAYS_INLINE void add_rows_transposed(sprax_csr a, int64_t begin, int64_t end, bool adjoint,
                                       int64_t width, const scalar *restrict x, int64_t low,
                                       scalar *restrict y)
{
    const scalar *value = a.value;
    for (int64_t i = begin; i < end; i++) {
        const int64_t last = a.start[i + 1];
        const int32_t *later =
            a.col + (last + ENTRIES_AHEAD <= a.start[a.rows] ? ENTRIES_AHEAD : 0);
        const scalar *from = x + i * width;
        for (int64_t k = a.start[i]; k < last; k++) {
            const scalar factor = adjoint ? conjugate(value[k]) : value[k];
            scalar *to = y + (a.col[k] * width - low);
            int64_t c = 0;
            if (width > 2) prefetch_ahead(y, (later[k] * width - low) * sizeof *y);
            for (; c + VEC_SCALARS <= width; c += VEC_SCALARS)
                vec_store(vec_add_product(vec_load(to + c), vec_load(from + c), vec_splat(factor)),
                          to + c);
            for (int rest = 1; rest < VEC_SCALARS && c < width; rest++, c++)
                to[c] += times(factor, from[c]);
        }
    }
}

static void add_transposed(const sprax_csr *a, int64_t begin, int64_t end, bool adjoint,
                           int64_t width, const void *x, int64_t low, void *y)
{
    if (width == 1)
        add_rows_transposed(*a, begin, end, adjoint, 1, x, low, y);
    else if (width == 2)
        add_rows_transposed(*a, begin, end, adjoint, 2, x, low, y);
    else
        add_rows_transposed(*a, begin, end, adjoint, width, x, low, y);
}

const spx_wide_kernels SPX_INSTANCE = {rows, add_transposed};
