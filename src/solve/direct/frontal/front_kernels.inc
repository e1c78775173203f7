/* Assembling a front and storing what is left of it.
 *
 * Columns are worked on in whole, aligned vectors. That touches the padding below a column and, for
 * a symmetric kind, a few places above the diagonal, whose contents mean nothing. */
#include "base/parallel.h"
#include "base/scope.h"
#include "base/status.h"
#include "kernel/simd.h"
#include "solve/direct/frontal/front_kernels.h"

ALWAYS_INLINE scalar *column(const spx_front *f, int32_t j)
{
    return (scalar *)f->value + j * f->stride;
}

/* The entry across the diagonal. */
ALWAYS_INLINE scalar mirror(spx_front_kind kind, scalar a)
{
    return SPX_COMPLEX && kind == SPX_HERMITIAN ? conjugate(a) : a;
}

ALWAYS_INLINE int32_t whole_vectors(int32_t rows)
{
    return rows & -VEC_SCALARS;
}

/* Where column j begins among packed columns that each start `skip` places past their diagonal. */
ALWAYS_INLINE int64_t packed_start(int64_t size, int64_t j, int skip)
{
    return j * (size - skip) - j * (j - 1) / 2;
}

#include "solve/direct/frontal/update.inc"

#include "solve/direct/frontal/pivots.inc"
#include "solve/direct/frontal/substitution.inc"

#include "solve/direct/frontal/bundles.inc"

enum { SMALL_FRONT = 32, SHARED_FRONT = 256 };

typedef struct {
    const spx_front *f;
    int32_t size;
    const int32_t *to;
    scalar *block;
    const spx_front_factors *factors;
} transfer;

/* Parts take turns at columns. */
static void for_columns(spx_loop_body body, transfer *t)
{
    if (t->f->parts > 1 && t->size >= SHARED_FRONT)
        spx_parallel_for(t->f->parts, t->f->parts, body, t);
    else
        body(t, (spx_part){.count = 1});
}

static void clear_columns(void *data, spx_part part)
{
    const spx_front *f = ((const transfer *)data)->f;
    for (int32_t j = part.index; j < f->size; j += part.count) {
        const int32_t top =
            f->kind == SPX_GENERAL || j < TILE_COLS ? 0 : whole_vectors(j - TILE_COLS);
        memset(column(f, j) + top, 0, (size_t)(f->stride - top) * sizeof(scalar));
    }
}

static void clear(const spx_front *f)
{
    if (f->size <= SMALL_FRONT)
        memset(f->value, 0, (size_t)(f->size * f->stride) * sizeof(scalar));
    else
        for_columns(clear_columns, &(transfer){.f = f, .size = f->size});
}

static void add_line(const spx_front *f, spx_front_line line, int32_t from, const int32_t *position,
                     bool is_row, int32_t to)
{
    const bool across = is_row && f->kind == SPX_GENERAL;
    const int64_t gap = across ? f->stride : 1;
    const scalar *value = line.lines->value;
    scalar *target = across ? column(f, 0) + to : column(f, to), *nowhere = f->spare;
    for (int64_t k = line.lines->start[line.line]; k < line.lines->start[line.line + 1]; k++) {
        const int32_t step = line.step_of[line.lines->col[k]];
        /* Which half an entry is in cannot be predicted, so it picks an address, not a branch. */
        const int64_t offset = position[step] * gap, miss = nowhere - target;
        target[miss + ((offset - miss) & -(int64_t)(step >= from))] = mirror(f->kind, value[k]);
    }
}

static void add_columns(void *data, spx_part part)
{
    const transfer *t = data;
    const bool general = t->f->kind == SPX_GENERAL;
    const int32_t size = t->size, *to = t->to;
    int32_t run = size - 1; /* from here on the positions are consecutive */
    while (run > 0 && to[run - 1] + 1 == to[run]) run--;
    for (int32_t j = part.index; j < size; j += part.count) {
        const scalar *x = t->block + (general ? (int64_t)j * size : packed_start(size, j, 0) - j);
        scalar *y = column(t->f, to[j]);
        int32_t i = general ? 0 : j;
        for (; i < run; i++) y[to[i]] += x[i];
        for (y += to[i] - i; i + VEC_SCALARS <= size; i += VEC_SCALARS)
            vec_store(vec_load(y + i) + vec_load(x + i), y + i);
        for (; i < size; i++) y[i] += x[i];
    }
}

static void add_block(const spx_front *f, int32_t size, const int32_t *to, const void *block)
{
    for_columns(add_columns, &(transfer){.f = f, .size = size, .to = to, .block = (void *)block});
}

static void store_columns(void *data, spx_part part)
{
    const transfer *t = data;
    const spx_front *f = t->f;
    const bool general = f->kind == SPX_GENERAL;
    const int32_t m = f->size, k = f->pivots;
    for (int32_t j = part.index; j < m; j += part.count) {
        const int32_t top = j < k ? j + 1 : general ? k : j;
        scalar *to = j < k ? (scalar *)t->factors->lower + packed_start(m, j, 1)
                           : t->block + (general ? (int64_t)(j - k) * (m - k)
                                                 : packed_start(m - k, j - k, 0));
        memcpy(to, column(f, j) + top, (size_t)(m - top) * sizeof *to);
        if (j >= k || !general) continue;
        const scalar inverse = ((const scalar *)f->inverse)[2 * (ptrdiff_t)j];
        to = (scalar *)t->factors->upper + packed_start(m, j, 1);
        for (int32_t i = j + 1; i < m; i++) *to++ = times(inverse, column(f, i)[j]);
    }
}

static void store(const spx_front *f, const spx_front_factors *factors, void *block)
{
    memcpy(factors->inverse, f->inverse, 2 * (size_t)f->pivots * sizeof(scalar));
    for_columns(store_columns,
                &(transfer){.f = f, .size = f->size, .block = block, .factors = factors});
}

const spx_front_kernels SPX_INSTANCE = {clear, add_line, add_block,   eliminate,
                                        store, solve,    solve_bundle};
