/* A run is vectorised across its rows: a term is one broadcast value, and loads straight from x. */
#define SPX_MOST_LANES 8 /* wider vectors would leave the lines of small grids to scalar code */
#include "kernel/dictionary_kernels.h"
#include "kernel/simd.h"

enum {
    FEW = 9,           /* terms whose values and addresses fit in registers */
    BLOCK_VECTORS = 6, /* that share each broadcast where there are more */
    /* A line sum is a little longer than its rows, is shifted, and may take in a short tail. */
    PIECE = SPX_LINE_SUM_ROOM - 32
};

/* The offsets of the first `direct` terms count from x, and those of the rest from `scratch`. */
typedef struct {
    const int32_t *offset;
    const scalar *value, *x, *scratch;
    int64_t row; /* of x, for the first row of the run */
    int direct, count;
} terms;

ALWAYS_INLINE const scalar *operand(const terms *t, int k)
{
    return k < t->direct ? t->x + (t->row + t->offset[k]) : t->scratch + t->offset[k];
}

/* The scalars between the last vector boundary and p. */
static int64_t misalignment(const scalar *p)
{
    return (int64_t)((uintptr_t)p / sizeof *p % VEC_SCALARS);
}

ALWAYS_INLINE void write_vector(const scalar *const *x, const vec *value, int count, int64_t i,
                                scalar *y)
{
    vec sum = vec_times(vec_load(x[0] + i), value[0]);
    UNROLLED
    for (int k = 1; k < count; k++) sum = vec_add_product(sum, vec_load(x[k] + i), value[k]);
    vec_store(sum, y + i);
}

/* The first and last vectors overlap others, so the rest are aligned and no row is left over. */
ALWAYS_INLINE void run_of_few_terms(const terms *t, int count, int64_t n, scalar *y)
{
    const scalar *x[FEW];
    vec value[FEW];
    UNROLLED
    for (int k = 0; k < count; k++) {
        x[k] = operand(t, k);
        value[k] = vec_splat(t->value[k]);
    }
    const int64_t last = n - VEC_SCALARS;
    write_vector(x, value, count, 0, y);
    for (int64_t i = VEC_SCALARS - misalignment(y); i < last; i += VEC_SCALARS)
        write_vector(x, value, count, i, y);
    write_vector(x, value, count, last, y);
}

ALWAYS_INLINE void write_block(const terms *t, int64_t i, int vectors, scalar *y)
{
    vec sum[BLOCK_VECTORS] = {0};
    for (int k = 0; k < t->count; k++) {
        const vec value = vec_splat(t->value[k]);
        const scalar *x = operand(t, k) + i;
        UNROLLED
        for (int64_t u = 0; u < vectors; u++)
            sum[u] = vec_add_product(sum[u], vec_load(x + u * VEC_SCALARS), value);
    }
    UNROLLED
    for (int64_t u = 0; u < vectors; u++) vec_store(sum[u], y + i + u * VEC_SCALARS);
}

ALWAYS_INLINE void write_blocks(const terms *t, int vectors, int64_t n, scalar *y)
{
    const int64_t block = (int64_t)vectors * VEC_SCALARS;
    for (int64_t i = 0; i < n; i += block) write_block(t, spx_min(i, n - block), vectors, y);
}

/* n rows, at least a vector of them. */
static void long_run(const terms *t, int64_t n, scalar *y)
{
    /* clang-format off */
    switch (t->count) {
    case 3: run_of_few_terms(t, 3, n, y); return;
    case 4: run_of_few_terms(t, 4, n, y); return;
    case 5: run_of_few_terms(t, 5, n, y); return;
    case 6: run_of_few_terms(t, 6, n, y); return;
    case 7: run_of_few_terms(t, 7, n, y); return;
    case 8: run_of_few_terms(t, 8, n, y); return;
    case 9: run_of_few_terms(t, 9, n, y); return;
    default: break;
    }
    /* clang-format on */
    if (n / VEC_SCALARS >= BLOCK_VECTORS)
        write_blocks(t, BLOCK_VECTORS, n, y);
    else if (n / VEC_SCALARS >= 2)
        write_blocks(t, 2, n, y);
    else
        write_blocks(t, 1, n, y);
}

/* Moves on to the terms that follow. */
ALWAYS_INLINE void advance(terms *t, int direct, int count)
{
    t->offset += t->count;
    t->value += t->count;
    t->direct = direct;
    t->count = count;
}

ALWAYS_INLINE void run_by_line_sums(const spx_stencil *s, const terms *plain, int64_t n, scalar *y)
{
    _Alignas(64) scalar room[SPX_MOST_LINE_SUMS * SPX_LINE_SUM_ROOM];
    for (int64_t i = 0, piece; i < n; i += piece) {
        piece = n - i < PIECE + VEC_SCALARS ? n - i : PIECE;
        const int64_t row = plain->row + i;
        scalar *scratch = room + misalignment(plain->x + (row + plain->offset[s->length]));
        terms t = {plain->offset, plain->value, plain->x, scratch, row, 0, s->length};
        for (int64_t q = 0; q < s->line_sums; q++) {
            advance(&t, s->lines[q], s->lines[q]);
            long_run(&t, piece + SPX_LINE_TAPS - 1, scratch + q * SPX_LINE_SUM_ROOM);
        }
        advance(&t, s->direct, s->direct + s->line_sums * SPX_LINE_TAPS);
        long_run(&t, piece, y + i);
    }
}

ALWAYS_INLINE scalar one_row(const int32_t *offset, const scalar *value, int64_t count,
                             const scalar *x, int64_t i)
{
    scalar even = 0, odd = 0;
    int64_t k = 0;
    for (; k + 1 < count; k += 2) {
        even += times(value[k], x[i + offset[k]]);
        odd += times(value[k + 1], x[i + offset[k + 1]]);
    }
    if (k < count) even += times(value[k], x[i + offset[k]]);
    return even + odd;
}

static void rows(const spx_dictionary *m, int64_t run, int64_t begin, int64_t end, const void *x,
                 void *output)
{
    scalar *y = output;
    for (int64_t i = begin, n; i < end; i += n, y += n, run++) {
        const spx_stencil *s = &m->stencils[m->runs[run].stencil];
        const int32_t *offset = m->offset + s->first;
        const scalar *value = (const scalar *)m->value + s->first;
        n = spx_min(m->runs[run].end, end) - i;
        if (n < VEC_SCALARS || n == 1) {
            for (int64_t r = 0; r < n; r++) y[r] = one_row(offset, value, s->length, x, i + r);
            continue;
        }
        const terms t = {offset, value, x, NULL, i, s->length, s->length};
        if (s->line_sums)
            run_by_line_sums(s, &t, n, y);
        else
            long_run(&t, n, y);
    }
}

const spx_dictionary_kernels SPX_INSTANCE = {rows};
