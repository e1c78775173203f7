#include "base/scalar.h"
#include "kernel/csr_kernels.h"

#define SPX_MOST_LANES 4
#include "kernel/simd.h"

enum { VALUES_AHEAD = 2048, COLUMNS_AHEAD = 1024 }; /* bytes */

/* Shorter rows go as fast one entry at a time. */
enum { LEAST_MEAN_LENGTH = 7 };

/* A row's last vector runs on into later entries, whose terms it drops. That spares a second loop
 * whose end is hard to foresee. Returns the first row that is too near the end of the arrays. */
static int64_t rows_by_vectors(sprax_csr a, int64_t begin, int64_t end, const scalar *x, scalar *y)
{
    int64_t i = begin;
#if SPX_PRECISION < 3
#define SCALAR_OF_LANE(l) ((l) / REALS_PER_SCALAR)
    const vec_mask place = {EACH_LANE(SCALAR_OF_LANE)};
    const scalar *value = a.value;
    for (const int64_t limit = a.start[a.rows] - VEC_SCALARS; i < end && a.start[i + 1] <= limit;
         i++) {
        int64_t k = a.start[i];
        const int64_t last = a.start[i + 1];
        vec sum = {0};
        prefetch_ahead(value + k, VALUES_AHEAD);
        prefetch_ahead(a.col + k, COLUMNS_AHEAD);
        for (; k + VEC_SCALARS < last; k += VEC_SCALARS) {
            prefetch_ahead(value + k + VEC_SCALARS, VALUES_AHEAD);
            sum += vec_times(vec_load(value + k), vec_gather(x, a.col + k, sizeof *a.col));
        }
        const vec terms = vec_times(vec_load(value + k), vec_gather(x, a.col + k, sizeof *a.col));
        y[i - begin] = vec_sum(sum + (vec)((vec_mask)terms & (place < (int32_t)(last - k))));
    }
#else
    (void)a, (void)end, (void)x, (void)y;
#endif
    return i;
}

static void rows(const sprax_csr *a, int64_t begin, int64_t end, const void *input, void *output)
{
    const scalar *restrict value = a->value, *restrict x = input;
    const int32_t *restrict col = a->col;
    scalar *restrict y = output;
    const bool is_short = a->start[a->rows] < LEAST_MEAN_LENGTH * a->rows;
    for (int64_t i = is_short ? begin : rows_by_vectors(*a, begin, end, x, y); i < end; i++) {
        scalar sum = 0;
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++) sum += times(value[k], x[col[k]]);
        y[i - begin] = sum;
    }
}

static void add(int64_t n, const void *input, void *output)
{
    const real *restrict x = input;
    real *restrict y = output;
    for (int64_t i = 0; i < n * REALS_PER_SCALAR; i++) y[i] += x[i];
}

/* Where (j, i) is stored, or -1. Rows ask in ascending order, so it mostly follows the last one
 * found in row j; only the thread that owns row j remembers that. */
static int64_t find_mirror(const sprax_csr *a, int64_t i, int64_t j,
                           const spx_mirror_search *search)
{
    const bool owned = j < search->last;
    const int64_t start = a->start[j], end = a->start[j + 1];
    int64_t k = start + (owned ? search->matched[j] : 0);
    if (k == end || a->col[k] != i) {
        k = spx_first_column_from(a->col, k, end, i);
        if (k == end || a->col[k] != i) return -1;
    }
    if (owned) search->matched[j] = (int32_t)(k + 1 - start);
    return k;
}

static bool find_mirrors(const sprax_csr *a, int64_t begin, int64_t end, spx_mirror_search *search)
{
    enum { ROWS_AHEAD = 16 };
    const scalar *value = a->value;
    for (int64_t i = begin; i < end; i++) {
        const int64_t last = a->start[i + 1], coming = i + search->reach + ROWS_AHEAD;
        if (coming < search->last)
            spx_fetch_entries(a, sizeof *value, a->start[coming], a->start[coming + 1]);
        if (last > a->start[i] && a->col[last - 1] < search->last)
            search->reach = spx_max(search->reach, a->col[last - 1] - i);
        const int64_t diagonal =
            spx_first_column_from(a->col, a->start[i] + search->matched[i], last, i);
        search->lower += diagonal - a->start[i];
        search->upper += last - diagonal - (diagonal < last && a->col[diagonal] == i);
        for (int64_t k = diagonal; k < last; k++) {
            const int64_t mirror = a->col[k] == i ? k : find_mirror(a, i, a->col[k], search);
            if (mirror < 0 || value[mirror] != (search->conjugate ? conjugate(value[k]) : value[k]))
                return false;
        }
    }
    return true;
}

const spx_csr_kernels SPX_INSTANCE = {rows, add, find_mirrors};
