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

/* Adds `factor` times row i of m. Whether a column is new cannot be predicted, so nothing branches
 * on it. */
static inline __attribute__((always_inline)) void
add_row(int lanes, const scalar *restrict factor, const sprax_csr m, int64_t i, accumulator *sum)
{
    const scalar *value = m.value;
    for (int64_t k = m.start[i], end = m.start[i + 1]; k < end; k++) {
        const int32_t j = m.col[k];
        const scalar entry = value[k];
        scalar *restrict to = sum->value + (int64_t)j * lanes;
        sum->list[sum->count] = j;
        sum->count += 1 - sum->used[j];
        sum->used[j] = 1;
        for (int l = 0; l < lanes; l++) to[l] += times(factor[l], entry);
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

static inline __attribute__((always_inline)) void
rows_in_lanes(int lanes, const spx_triple *triple, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const sprax_csr r = *triple->r, a = *triple->a, p = *triple->p;
    const int group = lanes == 1 ? 1 : triple->group;
    accumulator ra = accumulator_for(a.cols, lanes, out), rap = accumulator_for(p.cols, lanes, out);
    uint64_t *keys = spx_row_buffer_scratch(out, p.cols, sizeof *keys);
    for (int64_t g = begin; g < end && out->status == SPRAX_OK; g++) {
        const int64_t first = r.start[g * group], length = r.start[g * group + 1] - first;
        scalar factor[8] = {0};
        ra.count = rap.count = 0;
        for (int64_t k = first; k < first + length; k++) {
            for (int l = 0; l < group; l++) factor[l] = ((const scalar *)r.value)[k + l * length];
            add_row(lanes, factor, a, r.col[k], &ra);
        }
        for (int64_t k = 0; k < ra.count; k++) {
            take(lanes, ra.list[k], &ra, factor);
            add_row(lanes, factor, p, ra.list[k], &rap);
        }
        if (!spx_row_buffer_reserve(out, rap.count * group)) return;
        spx_sort_columns(rap.count, rap.list, NULL, keys);
        for (int64_t k = 0; k < rap.count; k++) {
            take(lanes, spx_key_column(keys[k]), &rap, factor);
            for (int l = 0; l < group; l++) {
                out->col[out->count + l * rap.count + k] = spx_key_column(keys[k]);
                ((scalar *)out->value)[out->count + l * rap.count + k] = factor[l];
            }
        }
        for (int l = 0; l < group; l++) out->end[g * group + l] = out->count += rap.count;
    }
}

static void rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *buffer)
{
    const spx_triple *triple = data;
    if (triple->group == 1)
        rows_in_lanes(1, triple, begin, end, buffer);
    else if (triple->group <= 4)
        rows_in_lanes(4, triple, begin, end, buffer);
    else
        rows_in_lanes(8, triple, begin, end, buffer);
}

const spx_triple_kernels SPX_INSTANCE = {.rows = rows};
