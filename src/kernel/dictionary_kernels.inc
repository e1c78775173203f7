/* A run is vectorised across its rows: a term is one broadcast, then loads straight from x. */
#define SPX_MOST_LANES 8 /* wider vectors would leave the lines of small grids to scalar code */
#include "kernel/dictionary_kernels.h"
#include "kernel/simd.h"

enum { MOST_VECTORS = 8, PIECE = SPX_LINE_SUM_ROOM - 2 * VEC_SCALARS - SPX_LINE_TAPS };

/* Terms, and where their offsets count from for the first row. */
typedef struct {
    const int32_t *offset;
    const scalar *value, *x;
    int64_t origin, count;
} terms;

/* Where vector u of a block begins. The last may overlap others, so that no row is left over. */
ALWAYS_INLINE int64_t place(int u, int vectors, int64_t last)
{
    return u == vectors - 1 ? last : (int64_t)u * VEC_SCALARS;
}

ALWAYS_INLINE void add_terms(const terms *t, int64_t i, int vectors, int64_t last, vec *sum)
{
    for (int64_t k = 0; k < t->count; k++) {
        const vec value = vec_splat(t->value[k]);
        const scalar *x = t->x + (t->origin + i + t->offset[k]);
        UNROLLED
        for (int u = 0; u < vectors; u++)
            sum[u] = vec_add_product(sum[u], vec_load(x + place(u, vectors, last)), value);
    }
}

ALWAYS_INLINE void block(const terms *t, const terms *more, int64_t i, int vectors, int64_t last,
                         scalar *y)
{
    vec sum[MOST_VECTORS];
    UNROLLED
    for (int u = 0; u < vectors; u++) sum[u] = (vec){0};
    add_terms(t, i, vectors, last, sum);
    if (more) add_terms(more, i, vectors, last, sum);
    UNROLLED
    for (int u = 0; u < vectors; u++) vec_store(sum[u], y + i + place(u, vectors, last));
}

/* n rows, at least a vector of them. `more` may be NULL. */
static void long_run(const terms *t, const terms *more, int64_t n, scalar *y)
{
    enum { BLOCK = MOST_VECTORS * VEC_SCALARS };
    int64_t i = 0;
    for (; i + BLOCK <= n; i += BLOCK) block(t, more, i, MOST_VECTORS, BLOCK - VEC_SCALARS, y);
    const int64_t last = n - i - VEC_SCALARS;
    switch ((n - i + VEC_SCALARS - 1) / VEC_SCALARS) {
    case 1:
        block(t, more, i, 1, last, y);
        break;
    case 2:
        block(t, more, i, 2, last, y);
        break;
    case 3:
        block(t, more, i, 3, last, y);
        break;
    case 4:
        block(t, more, i, 4, last, y);
        break;
    case 5:
        block(t, more, i, 5, last, y);
        break;
    case 6:
        block(t, more, i, 6, last, y);
        break;
    case 7:
        block(t, more, i, 7, last, y);
        break;
    case 8:
        block(t, more, i, 8, last, y);
        break;
    default:
        break;
    }
}

static terms following(terms t, int64_t count)
{
    return (terms){t.offset + t.count, t.value + t.count, t.x, t.origin, count};
}

static void run_by_line_sums(const spx_stencil *s, terms plain, int64_t n, scalar *y)
{
    _Alignas(64) scalar scratch[SPX_MOST_LINE_SUMS * SPX_LINE_SUM_ROOM];
    for (int64_t piece; n > 0; n -= piece, y += piece, plain.origin += piece) {
        piece = n < PIECE + VEC_SCALARS ? n : PIECE;
        terms t = plain;
        for (int64_t q = 0; q < s->line_sums; q++) {
            t = following(t, s->lines[q]);
            long_run(&t, NULL, piece + SPX_LINE_TAPS - 1, scratch + q * SPX_LINE_SUM_ROOM);
        }
        t = following(t, s->direct);
        terms taps = following(t, (int64_t)s->line_sums * SPX_LINE_TAPS);
        taps.x = scratch;
        taps.origin = 0;
        long_run(&t, &taps, piece, y);
    }
}

ALWAYS_INLINE scalar one_row(const terms *t, int64_t i)
{
    const scalar *x = t->x;
    scalar even = 0, odd = 0;
    int64_t k = 0;
    for (; k + 1 < t->count; k += 2) {
        even += times(t->value[k], x[i + t->offset[k]]);
        odd += times(t->value[k + 1], x[i + t->offset[k + 1]]);
    }
    if (k < t->count) even += times(t->value[k], x[i + t->offset[k]]);
    return even + odd;
}

static void rows(const spx_dictionary *m, int64_t run, int64_t begin, int64_t end, const void *x,
                 void *output)
{
    scalar *y = output;
    for (int64_t i = begin, n; i < end; i += n, y += n, run++) {
        const spx_stencil *s = &m->stencils[m->runs[run].stencil];
        const terms t = {m->offset + s->first, (const scalar *)m->value + s->first, x, i,
                         s->length};
        n = spx_min(m->runs[run].end, end) - i;
        if (n < VEC_SCALARS || n == 1)
            for (int64_t r = 0; r < n; r++) y[r] = one_row(&t, i + r);
        else if (s->line_sums)
            run_by_line_sums(s, t, n, y);
        else
            long_run(&t, NULL, n, y);
    }
}

const spx_dictionary_kernels SPX_INSTANCE = {rows};
