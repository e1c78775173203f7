/* Gustavson's row-by-row product (1978), twice over: a row of R A is multiplied by P while it is
 * still in its accumulator, so R A is never stored. */
#include "format/triple_kernels.h"
#define SPX_MOST_LANES 8
#include "kernel/simd.h"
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

enum { MOST_TWINS = 3, ROWS_AHEAD = 64 };

/* The sizes that the loops are compiled for. */
typedef struct {
    int lanes; /* values that a column of an accumulator holds: the group, padded */
    int group;
    int twins; /* rows that are added at once where they have the same columns */
} sizes;

ALWAYS_INLINE vec load_some(const scalar *p, int count)
{
#define LANE(l) ((l) < count * REALS_PER_SCALAR ? ((const real *)p)[l] : 0)
    return count == VEC_SCALARS ? vec_load(p) : (vec){EACH_LANE(LANE)};
#undef LANE
}

/* to += the sum over `rows` rows of entry factor. The rows' entries lie `stride` apart. */
ALWAYS_INLINE void add_lanes(int lanes, int rows, const scalar *restrict factor,
                             const scalar *restrict entry, int64_t stride, scalar *restrict to)
{
    const int width = lanes < VEC_SCALARS ? lanes : VEC_SCALARS;
    for (int l = 0; l < lanes && lanes > 1; l += width) {
        vec sum = load_some(to + l, width);
        for (int c = 0; c < rows; c++)
            sum = vec_add_product(sum, load_some(factor + c * lanes + l, width),
                                  vec_splat(entry[c * stride]));
        memcpy(to + l, &sum, (size_t)width * sizeof *to);
    }
    if (lanes == 1) *to += times(*factor, *entry);
}

/* Adds `factor` times `rows` twin rows of m from i on, whose columns come in runs of `run`. Whether
 * a column is new cannot be predicted, so nothing branches on it. */
ALWAYS_INLINE void add_rows(int lanes, int rows, const scalar *restrict factor, const sprax_csr m,
                            int64_t i, int run, accumulator *sum)
{
    const scalar *value = m.value;
    const int64_t first = m.start[i], end = m.start[i + 1];
    for (int64_t k = first; k < end; k += run) {
        const int32_t j = m.col[k];
        sum->list[sum->count] = j;
        sum->count += 1 - sum->used[j];
        sum->used[j] = 1;
        for (int c = 0; c < run; c++)
            add_lanes(lanes, rows, factor, value + k + c, end - first,
                      sum->value + (int64_t)(j + c) * lanes);
    }
}

/* Moves column j's values out, leaving zeros. */
ALWAYS_INLINE void take(int lanes, int32_t j, accumulator *sum, scalar *restrict values)
{
    scalar *restrict from = sum->value + (int64_t)j * lanes;
    for (int l = 0; l < lanes; l++) {
        values[l] = from[l];
        from[l] = 0;
    }
    sum->used[j] = 0;
}

/* Whether the list of `count` rows of m begins with a set of twins. */
ALWAYS_INLINE bool lists_twins(int twins, const int32_t *list, int64_t count, const sprax_csr *m)
{
    bool consecutive = twins > 1 && count >= twins;
    for (int c = 1; c < twins && consecutive; c++) consecutive = list[c] == list[0] + c;
    return consecutive && spx_rows_are_twins(m, list[0], twins);
}

/* Group g of the rows of R A. */
ALWAYS_INLINE void multiply_by_a(sizes size, const sprax_csr r, const sprax_csr *a, int64_t g,
                                 accumulator *ra)
{
    const int64_t first = r.start[g * size.group], end = r.start[g * size.group + 1];
    scalar factor[MOST_TWINS * SPX_LARGEST_ROW_GROUP] = {0};
    ra->count = 0;
    for (int64_t k = first, rows; k < end; k += rows) {
        if (k + ROWS_AHEAD < r.start[r.rows]) {
            const int64_t soon = a->start[r.col[k + ROWS_AHEAD]];
            __builtin_prefetch(a->col + soon);
            __builtin_prefetch((const scalar *)a->value + soon);
        }
        rows = lists_twins(size.twins, r.col + k, end - k, a) ? size.twins : 1;
        for (int c = 0; c < rows; c++)
            for (int l = 0; l < size.group; l++)
                factor[c * size.lanes + l] = ((const scalar *)r.value)[k + c + l * (end - first)];
        if (rows > 1)
            add_rows(size.lanes, size.twins, factor, *a, r.col[k], 1, ra);
        else
            add_rows(size.lanes, 1, factor, *a, r.col[k], 1, ra);
    }
}

/* Empties `ra` into `rap`. */
ALWAYS_INLINE void multiply_by_p(sizes size, const sprax_csr *p, const sprax_csr *more,
                                 accumulator *ra, accumulator *rap)
{
    scalar factor[MOST_TWINS * SPX_LARGEST_ROW_GROUP];
    rap->count = 0;
    for (int64_t k = 0, rows; k < ra->count; k += rows) {
        const int32_t j = ra->list[k];
        rows = lists_twins(size.twins, ra->list + k, ra->count - k, p) ? size.twins : 1;
        for (int c = 0; c < rows; c++) take(size.lanes, j + c, ra, factor + c * size.lanes);
        if (rows > 1)
            add_rows(size.lanes, size.twins, factor, *p, j, size.group, rap);
        else if (j < p->rows)
            add_rows(size.lanes, 1, factor, *p, j, size.group, rap);
        else
            add_rows(size.lanes, 1, factor, *more, j - p->rows, size.group, rap);
    }
}

/* A list that holds a fair share of the columns is quickest read off their marks. */
static void sort_list(int64_t cols, int run, spx_short_row *column, uint64_t *keys, accumulator sum)
{
    enum { FAIR_SHARE = 64 };
    if (sum.count <= SPX_LONGEST_RANKED) {
        spx_short_row rank;
        memcpy(column->at, sum.list, (size_t)sum.count * sizeof *sum.list);
        spx_rank_columns((int)sum.count, column, &rank);
        for (int64_t k = 0; k < sum.count; k++) sum.list[rank.at[k]] = column->at[k];
    } else if (FAIR_SHARE * sum.count * run > cols) {
        for (int64_t j = 0, k = 0; k < sum.count; k += sum.used[j], j += run)
            sum.list[k] = (int32_t)j;
    } else {
        spx_sort_columns(sum.count, sum.list, NULL, keys);
        for (int64_t k = 0; k < sum.count; k++) sum.list[k] = spx_key_column(keys[k]);
    }
}

ALWAYS_INLINE void rows_of(sizes size, const spx_triple *triple, int64_t begin, int64_t end,
                           spx_row_buffer *out)
{
    const sprax_csr r = *triple->r, a = *triple->a, p = *triple->p;
    const sprax_csr *more = triple->more_of_p ? triple->more_of_p : triple->p;
    const int group = size.group;
    spx_short_row short_row = {{0}};
    accumulator ra = accumulator_for(a.cols, size.lanes, out);
    accumulator rap = accumulator_for(more->cols, size.lanes, out);
    uint64_t *keys = spx_row_buffer_scratch(out, more->cols, sizeof *keys);
    for (int64_t g = begin; g < end && out->status == SPRAX_OK; g++) {
        multiply_by_a(size, r, &a, g, &ra);
        multiply_by_p(size, &p, more, &ra, &rap);
        const int64_t width = rap.count * group;
        if (!spx_row_buffer_reserve(out, width * group)) return;
        sort_list(more->cols, group, &short_row, keys, rap);
        for (int64_t k = 0; k < width; k++) {
            const int32_t j = rap.list[k / group] + (int32_t)(k % group);
            scalar column[SPX_LARGEST_ROW_GROUP];
            take(size.lanes, j, &rap, column);
            for (int l = 0; l < group; l++) {
                out->col[out->count + l * width + k] = j;
                ((scalar *)out->value)[out->count + l * width + k] = column[l];
            }
        }
        for (int l = 0; l < group; l++) out->end[g * group + l] = out->count += width;
    }
}

static void triple_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *buffer)
{
    const spx_triple *triple = data;
    if (triple->group == 1) /* constant sizes for scalar problems and for elasticity */
        rows_of((sizes){1, 1, 1}, triple, begin, end, buffer);
    else if (triple->group == 3 && !SPX_COMPLEX)
        rows_of((sizes){4, 3, 1}, triple, begin, end, buffer);
    else if (triple->group == 6 && !SPX_COMPLEX)
        rows_of((sizes){8, 6, MOST_TWINS}, triple, begin, end, buffer);
    else
        rows_of((sizes){8, triple->group, 1}, triple, begin, end, buffer);
}

const spx_triple_kernels SPX_INSTANCE = {.rows = triple_rows};
