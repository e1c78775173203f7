#include "kernel/absent.h"
#include "kernel/diagonal_kernels.h"
#include "kernel/simd.h"

enum {
    CACHE_LINE = 64,
    PREFETCH_BYTES = 512,
    DIAGONAL_PREFETCH_BYTES = 256, /* less, since many streams share the room for misses */
    BLOCK_VECTORS = 4,
    BLOCK = BLOCK_VECTORS * VEC_SCALARS,
    SLICE = SPX_STRIP_BYTES / sizeof(scalar),
    STRIP_VECTORS = SLICE / VEC_SCALARS
};

/* Rows [begin, end) meet just the diagonals [low, high) inside the matrix. */
typedef struct {
    int64_t begin, end, low, high;
} stretch;

static int64_t first_diagonal_from(const spx_diagonals *m, int64_t offset)
{
    int64_t low = 0;
    for (int64_t high = m->count; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (m->offset[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static stretch stretch_from(const spx_diagonals *m, int64_t begin, int64_t end)
{
    stretch s = {begin, end, first_diagonal_from(m, -begin),
                 first_diagonal_from(m, m->cols - begin)};
    if (s.low > 0) s.end = spx_min(s.end, -m->offset[s.low - 1]);
    if (s.high > s.low) s.end = spx_min(s.end, m->cols - m->offset[s.high - 1]);
    return s;
}

static void diagonals_fill(const sprax_csr *a, int64_t begin, int64_t end, const spx_diagonals *m)
{
    const scalar *from = a->value;
    scalar *value = m->value;
    for (stretch s = {.end = begin}; s.end < end;) {
        s = stretch_from(m, s.end, end);
        for (int64_t i = s.begin; i < s.end; i++)
            for (int64_t d = s.high - 1, k = a->start[i + 1] - 1; d >= spx_max(s.low, m->mirrored);
                 d--) {
                const bool is_entry = k >= a->start[i] && a->col[k] == i + m->offset[d];
                value[m->position[d] + i] = is_entry ? present(from[k--]) : absent();
            }
    }
}

static scalar diagonals_row(const spx_diagonals *m, const stretch *s, int64_t i, const scalar *x)
{
    scalar sum = 0;
    for (int64_t d = s->low; d < s->high; d++) {
        const scalar v = ((const scalar *)m->value)[m->position[d] + i];
        if (is_present(v))
            sum += times(m->conjugate && d < m->mirrored ? conjugate(v) : v, x[i + m->offset[d]]);
    }
    return sum;
}

/* Writes `vectors` of rows from i on, or adds to them, and returns their sum. */
ALWAYS_INLINE vec diagonals_block(const spx_diagonals *m, const stretch *s, int64_t i, int vectors,
                                  bool adds, const scalar *x, scalar *y)
{
    vec sum[BLOCK_VECTORS] = {0}, total = {0};
    UNROLLED
    for (int64_t u = 0; u < vectors; u++)
        if (adds) sum[u] = vec_load(y + u * VEC_SCALARS);
    for (int64_t d = s->low; d < s->high; d++) {
        const scalar *value = (const scalar *)m->value + (m->position[d] + i);
        const scalar *shifted = x + (i + m->offset[d]);
        const bool conjugates = SPX_COMPLEX && m->conjugate && d < m->mirrored;
        UNROLLED
        for (int64_t u = 0; u < vectors; u++) {
            if (u * sizeof(vec) % CACHE_LINE == 0)
                prefetch_ahead(value + u * VEC_SCALARS, DIAGONAL_PREFETCH_BYTES);
            const vec v = vec_load(value + u * VEC_SCALARS);
            sum[u] = vec_add_product(sum[u], conjugates ? vec_conjugate(v) : v,
                                     vec_load(shifted + u * VEC_SCALARS));
        }
    }
    UNROLLED
    for (int64_t u = 0; u < vectors; u++) {
        vec_store(sum[u], y + u * VEC_SCALARS);
        total += sum[u];
    }
    return total;
}

/* Whole blocks. Prefetchers follow only so many streams, so diagonals are taken a few at a time,
 * over rows whose sums stay in cache. */
static vec diagonals_blocks(spx_diagonals m, stretch s, const scalar *x, scalar *y)
{
    enum { MOST_STREAMS = 9, PASS = 4096 };
    const int64_t passes = (s.high - s.low + MOST_STREAMS - 1) / MOST_STREAMS;
    const int64_t step = passes > 1 ? (s.high - s.low + passes - 1) / passes : MOST_STREAMS;
    vec total = {0};
    for (int64_t first = s.begin; first < s.end; first += PASS) {
        stretch pass = {first, spx_min(first + PASS, s.end), s.low, s.low};
        do {
            pass.low = pass.high;
            pass.high = spx_min(pass.low + step, s.high);
            for (int64_t i = pass.begin; i < pass.end; i += BLOCK)
                total += diagonals_block(&m, &pass, i, BLOCK_VECTORS, pass.low > s.low, x,
                                         y + (i - s.begin));
        } while (pass.high < s.high);
    }
    return total;
}

/* False if the stretch is too short for vectors, or may hold a NaN. The vectors at each end overlap
 * others, so that the blocks are aligned and no row is left over. */
static bool stretch_by_vectors(const spx_diagonals *m, stretch s, const scalar *x, scalar *y)
{
    if (s.end - s.begin < VEC_SCALARS) return false;
    stretch middle = s;
    middle.begin = (s.begin + VEC_SCALARS - 1) / VEC_SCALARS * VEC_SCALARS;
    middle.end = s.end - (s.end - middle.begin) % BLOCK;
    vec total = diagonals_blocks(*m, middle, x, y + (middle.begin - s.begin));
    if (middle.begin > s.begin) total += diagonals_block(m, &s, s.begin, 1, false, x, y);
    for (int64_t i = middle.end; i < s.end; i += VEC_SCALARS) {
        i = spx_min(i, s.end - VEC_SCALARS);
        total += diagonals_block(m, &s, i, 1, false, x, y + (i - s.begin));
    }
    return !is_nan(vec_sum(total));
}

static void diagonals_rows(const spx_diagonals *m, int64_t begin, int64_t end, const void *x,
                           void *output)
{
    scalar *y = output;
    for (stretch s = {.end = begin}; s.end < end;) {
        s = stretch_from(m, s.end, end);
        if (stretch_by_vectors(m, s, x, y + (s.begin - begin))) continue;
        for (int64_t i = s.begin; i < s.end; i++) y[i - begin] = diagonals_row(m, &s, i, x);
    }
}

/* The offset of entry k of row i, or INT32_MAX past the row's end. */
static int32_t offset_at(const sprax_csr *a, int64_t i, int64_t k)
{
    return k < a->start[i + 1] ? (int32_t)(a->col[k] - i) : INT32_MAX;
}

/* Merges the slice's rows by offset. */
static int64_t slice_strips(const sprax_csr *a, int64_t begin, int64_t end, const spx_strips *m)
{
    int64_t entry[SLICE];
    int32_t next[SLICE];
    for (int r = 0; r < SLICE; r++) {
        entry[r] = a->start[spx_min(begin + r, end)];
        next[r] = begin + r < end ? offset_at(a, begin + r, entry[r]) : INT32_MAX;
    }
    const int64_t first = m ? m->start[begin / SLICE] : 0;
    for (int64_t strip = first;; strip++) {
        int32_t least = INT32_MAX;
        for (int r = 0; r < SLICE; r++) least = next[r] < least ? next[r] : least;
        if (least == INT32_MAX) return strip - first;
        if (m) m->offset[strip] = least;
        for (int r = 0; r < SLICE; r++) {
            const bool is_entry = next[r] == least;
            if (m)
                ((scalar *)m->value)[strip * SLICE + r] =
                    is_entry ? present(((const scalar *)a->value)[entry[r]]) : absent();
            if (is_entry) next[r] = offset_at(a, begin + r, ++entry[r]);
        }
    }
}

/* Skipping the padding also keeps it inside x. */
static void strips_rows_one_by_one(const spx_strips *m, int64_t begin, int64_t end, const scalar *x,
                                   scalar *y)
{
    for (int64_t i = begin; i < end; i++) {
        scalar sum = 0;
        for (int64_t k = m->start[i / SLICE]; k < m->start[i / SLICE + 1]; k++) {
            const scalar v = ((const scalar *)m->value)[k * SLICE + i % SLICE];
            if (is_present(v)) sum += times(v, x[i + m->offset[k]]);
        }
        y[i - begin] = sum;
    }
}

ALWAYS_INLINE void add_strip(const spx_strips *m, int64_t k, const scalar *x, int64_t i, vec *sum)
{
    const scalar *value = (const scalar *)m->value + k * SLICE, *shifted = x + (i + m->offset[k]);
    prefetch_ahead(value, PREFETCH_BYTES);
    UNROLLED
    for (int64_t u = 0; u < STRIP_VECTORS; u++)
        sum[u] = vec_add_product(sum[u], vec_load(value + u * VEC_SCALARS),
                                 vec_load(shifted + u * VEC_SCALARS));
}

static void strips_rows(const spx_strips *strips, int64_t begin, int64_t end, const void *x,
                        void *output)
{
    const spx_strips m = *strips; /* stores to y cannot change a copy */
    const int64_t *start = m.start + begin / SLICE;
    scalar *y = output;
    vec total = {0};
    for (int64_t i = begin; i < end; i += SLICE, y += SLICE, start++) {
        int64_t k = start[0];
        const int64_t last = start[1] - 1;
        if (i + SLICE > end ||
            (k <= last && (i + m.offset[k] < 0 || i + m.offset[last] + SLICE > m.cols))) {
            strips_rows_one_by_one(strips, i, spx_min(i + SLICE, end), x, y);
            continue;
        }
        vec even[STRIP_VECTORS] = {0}, odd[STRIP_VECTORS] = {0};
        for (; k < last; k += 2) {
            add_strip(&m, k, x, i, even);
            add_strip(&m, k + 1, x, i, odd);
        }
        if (k == last) add_strip(&m, k, x, i, even);
        UNROLLED
        for (int64_t u = 0; u < STRIP_VECTORS; u++) {
            vec_store(even[u] + odd[u], y + u * VEC_SCALARS);
            total += even[u] + odd[u];
        }
    }
    if (is_nan(vec_sum(total))) strips_rows_one_by_one(strips, begin, end, x, output);
}

const spx_diagonal_kernels SPX_INSTANCE = {diagonals_fill, diagonals_rows, slice_strips,
                                           strips_rows};
