/* Gustavson's row-by-row product (1978), twice over: a row of R A is multiplied by P while it is
 * still in its accumulator, so R A is never stored. */
#include "format/triple_kernels.h"
#include "kernel/instance.h"
#include "kernel/sort.h"

/* A dense row with a list of the columns in use; each column holds `lanes` values. Between rows it
 * is all zeros. */
typedef struct {
    scalar *value;
    int32_t *list;
    uint16_t *used; /* not a character type, which would alias the others */
    int64_t count;
} accumulator;

static accumulator accumulator_for(int64_t cols, int lanes, spx_row_buffer *buffer)
{
    accumulator sum = {0};
    sum.value = spx_row_buffer_scratch(buffer, cols * lanes, sizeof *sum.value);
    sum.list = spx_row_buffer_scratch(buffer, cols + 1, sizeof *sum.list);
    sum.used = spx_row_buffer_scratch(buffer, cols, sizeof *sum.used);
    return sum;
}

/* to += entry factor, in vector registers. */
static inline __attribute__((always_inline)) void
add_lanes(int lanes, const scalar *restrict factor, scalar entry, scalar *restrict to)
{
#if !SPX_COMPLEX
    typedef real four __attribute__((vector_size(4 * sizeof(real)), aligned(sizeof(real))));
    for (int l = 0; lanes > 1 && l < lanes; l += 4)
        *(four *)(to + l) += entry * *(const four *)(factor + l);
    if (lanes > 1) return;
#endif
    for (int l = 0; l < lanes; l++) to[l] += times(factor[l], entry);
}

/* Adds `factor` times row i of m, whose columns come in runs of `run`. Whether a column is new
 * cannot be predicted, so nothing branches on it. */
static inline __attribute__((always_inline)) void add_row(int lanes, const scalar *restrict factor,
                                                          const sprax_csr m, int64_t i, int run,
                                                          accumulator *sum)
{
    const scalar *value = m.value;
    for (int64_t k = m.start[i], end = m.start[i + 1]; k < end; k += run) {
        const int32_t j = m.col[k];
        sum->list[sum->count] = j;
        sum->count += 1 - sum->used[j];
        sum->used[j] = 1;
        for (int c = 0; c < run; c++)
            add_lanes(lanes, factor, value[k + c], sum->value + (int64_t)(j + c) * lanes);
    }
}

/* Moves column j's values out, leaving zeros. */
static inline __attribute__((always_inline)) void take(int lanes, int32_t j, accumulator *sum,
                                                       scalar *restrict values)
{
    scalar *restrict from = sum->value + (int64_t)j * lanes;
    for (int l = 0; l < lanes; l++) {
        values[l] = from[l];
        from[l] = 0;
    }
    sum->used[j] = 0;
}

static inline __attribute__((always_inline)) void rows_in_lanes(int lanes, int group,
                                                                const spx_triple *triple,
                                                                int64_t begin, int64_t end,
                                                                spx_row_buffer *out)
{
    const sprax_csr r = *triple->r, a = *triple->a, p = *triple->p;
    const sprax_csr *more = triple->more_of_p ? triple->more_of_p : triple->p;
    accumulator ra = accumulator_for(a.cols, lanes, out);
    accumulator rap = accumulator_for(more->cols, lanes, out);
    uint64_t *keys = spx_row_buffer_scratch(out, more->cols, sizeof *keys);
    for (int64_t g = begin; g < end && out->status == SPRAX_OK; g++) {
        const int64_t first = r.start[g * group], length = r.start[g * group + 1] - first;
        scalar factor[8] = {0};
        ra.count = rap.count = 0;
        for (int64_t k = first; k < first + length; k++) {
            for (int l = 0; l < group; l++) factor[l] = ((const scalar *)r.value)[k + l * length];
            add_row(lanes, factor, a, r.col[k], 1, &ra);
        }
        for (int64_t k = 0; k < ra.count; k++) {
            const int32_t j = ra.list[k];
            take(lanes, j, &ra, factor);
            if (j < p.rows)
                add_row(lanes, factor, p, j, group, &rap);
            else
                add_row(lanes, factor, *more, j - p.rows, group, &rap);
        }
        const int64_t width = rap.count * group;
        if (!spx_row_buffer_reserve(out, width * group)) return;
        spx_sort_columns(rap.count, rap.list, NULL, keys);
        for (int64_t k = 0; k < width; k++) {
            const int32_t j = spx_key_column(keys[k / group]) + (int32_t)(k % group);
            take(lanes, j, &rap, factor);
            for (int l = 0; l < group; l++) {
                out->col[out->count + l * width + k] = j;
                ((scalar *)out->value)[out->count + l * width + k] = factor[l];
            }
        }
        for (int l = 0; l < group; l++) out->end[g * group + l] = out->count += width;
    }
}

static void rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *buffer)
{
    const spx_triple *triple = data;
    if (triple->group == 1) /* constant sizes for scalar problems and for elasticity */
        rows_in_lanes(1, 1, triple, begin, end, buffer);
    else if (triple->group == 3 && !SPX_COMPLEX)
        rows_in_lanes(4, 3, triple, begin, end, buffer);
    else if (triple->group == 6 && !SPX_COMPLEX)
        rows_in_lanes(8, 6, triple, begin, end, buffer);
    else
        rows_in_lanes(8, triple->group, triple, begin, end, buffer);
}

const spx_triple_kernels SPX_INSTANCE = {.rows = rows};
