/* Threshold pivoting within a front (Duff and Reid 1983, 1984). Pivots are sought in a window of
 * columns that is kept up to date; the rest waits for a blocked update. A column with no stable
 * pivot is set aside for another round, and at the end is left to the parent front. */

typedef int64_t vec_bits __attribute__((vector_size(sizeof(vec))));

/* The largest real or imaginary part. */
static real largest(int64_t n, const scalar *x)
{
    vec most = {0};
    for (int64_t i = 0; i < n; i += VEC_SCALARS) {
        const vec next =
            n - i >= VEC_SCALARS ? vec_load(x + i) : vec_load_first(x + i, (int)(n - i));
        const vec_bits size = (vec_bits)next & INT64_MAX, larger = (vec)size > most;
        most = (vec)((size & larger) | ((vec_bits)most & ~larger));
    }
    real result = 0;
    for (int l = 0; l < VEC_LANES; l++) result = most[l] > result ? most[l] : result;
    return result;
}

static void exchange(scalar *x, scalar *y)
{
    const scalar kept = *x;
    *x = *y;
    *y = kept;
}

static void exchange_steps(int32_t *step, int32_t i, int32_t j)
{
    const int32_t kept = step[i];
    step[i] = step[j];
    step[j] = kept;
}

ALWAYS_INLINE scalar reciprocal(scalar a)
{
    return SPX_COMPLEX ? conjugate(a) * (1 / squared_magnitude(a)) : 1 / a;
}

/* y -= alpha x, in whole vectors from the one that holds row `from`. */
ALWAYS_INLINE void subtract_column(const spx_front *f, int32_t from, scalar alpha, const scalar *x,
                                   scalar *y)
{
    const vec factor = vec_splat(-alpha);
    const int32_t size = f->size;
    for (int32_t i = whole_vectors(from); i < size; i += VEC_SCALARS)
        vec_store(vec_add_product(vec_load(y + i), vec_load(x + i), factor), y + i);
}

/* y = alpha x, likewise. */
ALWAYS_INLINE void scale_column(const spx_front *f, int32_t from, scalar alpha, const scalar *x,
                                scalar *y)
{
    const vec factor = vec_splat(alpha);
    const int32_t size = f->size;
    for (int32_t i = whole_vectors(from); i < size; i += VEC_SCALARS)
        vec_store(vec_times(vec_load(x + i), factor), y + i);
}

static void record_pivot(spx_front *f, scalar d, scalar below, scalar inverse, scalar inverse_below)
{
    const ptrdiff_t at = 2 * (ptrdiff_t)f->pivots++;
    ((scalar *)f->d)[at] = d;
    ((scalar *)f->d)[at + 1] = below;
    ((scalar *)f->inverse)[at] = inverse;
    ((scalar *)f->inverse)[at + 1] = inverse_below;
}

static void note_size(spx_front *f, real size)
{
    f->least_pivot = size < f->least_pivot ? size : f->least_pivot;
}

static void note_growth(spx_front *f, real size)
{
    f->largest_entry = size > f->largest_entry ? size : f->largest_entry;
}

/* The column is rounding noise: its unknown is set to zero, and its equation left out. */
static void take_null_pivot(spx_front *f)
{
    memset(column(f, f->pivots) + f->pivots, 0, (size_t)(f->size - f->pivots) * sizeof(scalar));
    record_pivot(f, 0, 0, 0, 0);
    note_size(f, 0);
}

/* Exchanges rows and columns i <= j of the lower triangle. */
static void exchange_symmetrically(const spx_front *f, int32_t i, int32_t j)
{
    if (i == j) return;
    scalar *left = column(f, i), *right = column(f, j);
    for (int32_t q = 0; q < i; q++) exchange(column(f, q) + i, column(f, q) + j);
    for (int32_t q = i + 1; q < j; q++) {
        const scalar kept = left[q];
        left[q] = mirror(f->kind, column(f, q)[j]);
        column(f, q)[j] = mirror(f->kind, kept);
    }
    for (int32_t q = j + 1; q < f->size; q++) exchange(left + q, right + q);
    exchange(left + i, right + j);
    left[j] = mirror(f->kind, left[j]);
    exchange_steps(f->row, i, j);
}

static scalar diagonal(const spx_front *f, int32_t j)
{
    return f->kind == SPX_HERMITIAN ? real_part(column(f, j)[j]) : column(f, j)[j];
}

static real size_at(const spx_front *f, int32_t i, int32_t j)
{
    return rough_magnitude(i > j ? column(f, j)[i] : column(f, i)[j]);
}

static real largest_off_diagonal(const spx_front *f, int32_t j)
{
    real most = largest(f->size - j - 1, column(f, j) + j + 1);
    for (int32_t q = f->pivots; q < j; q++)
        most = size_at(f, j, q) > most ? size_at(f, j, q) : most;
    return most;
}

static void take_single_pivot(spx_front *f, int32_t window)
{
    const int32_t k = f->pivots;
    const scalar d = diagonal(f, k), inverse = reciprocal(d);
    scalar *l = column(f, k);
    scale_column(f, k + 1, inverse, l, l);
    for (int32_t j = k + 1; j < window; j++)
        subtract_column(f, j, times(d, mirror(f->kind, l[j])), l, column(f, j));
    record_pivot(f, d, 0, inverse, 0);
    note_size(f, rough_magnitude(d));
}

static void take_double_pivot(spx_front *f, int32_t window)
{
    const int32_t k = f->pivots;
    scalar *first = column(f, k), *second = column(f, k + 1);
    scalar *w1 = f->spare, *w2 = w1 + f->stride;
    const scalar a = diagonal(f, k), b = first[k + 1], c = diagonal(f, k + 1);
    const scalar over = reciprocal(times(a, c) - times(b, mirror(f->kind, b)));
    const scalar ia = times(c, over), ib = -times(b, over), ic = times(a, over);
    scale_column(f, k + 2, 1, first, w1);
    scale_column(f, k + 2, 1, second, w2);
    scale_column(f, k + 2, ia, w1, first);
    subtract_column(f, k + 2, -ib, w2, first);
    scale_column(f, k + 2, ic, w2, second);
    subtract_column(f, k + 2, -mirror(f->kind, ib), w1, second);
    first[k + 1] = 0;
    for (int32_t j = k + 2; j < window; j++) {
        subtract_column(f, j, mirror(f->kind, w1[j]), first, column(f, j));
        subtract_column(f, j, mirror(f->kind, w2[j]), second, column(f, j));
    }
    record_pivot(f, a, b, ia, ib);
    record_pivot(f, c, 0, ic, 0);
    note_size(f, 1 / (rough_magnitude(ia) + rough_magnitude(ib) + rough_magnitude(ic)));
}

/* The column in the window that makes a stable 2 x 2 pivot with column j, or -1. */
static int32_t find_partner(const spx_front *f, int32_t j, real most, int32_t window)
{
    int32_t r = -1;
    real size = 0;
    for (int32_t i = f->pivots; i < window; i++)
        if (i != j && size_at(f, i, j) > size) size = size_at(f, i, j), r = i;
    if (size <= f->tolerance) return -1;
    const scalar a = diagonal(f, j), c = diagonal(f, r);
    const scalar b = r > j ? column(f, j)[r] : column(f, r)[j];
    const real determinant = rough_magnitude(times(a, c) - times(b, mirror(f->kind, b)));
    const real other = largest_off_diagonal(f, r);
    const real growth =
        fmax(rough_magnitude(c) * most + size * other, size * most + rough_magnitude(a) * other);
    return determinant >= f->threshold * growth ? r : -1;
}

static bool is_null(const spx_front *f, int32_t j, real most)
{
    return most <= f->tolerance && rough_magnitude(diagonal(f, j)) <= f->tolerance;
}

static bool stands_alone(const spx_front *f, int32_t j, real most)
{
    return rough_magnitude(diagonal(f, j)) >= f->threshold * most || is_null(f, j, most);
}

static bool try_symmetric_pivot(spx_front *f, int32_t j, int32_t window)
{
    const real most = largest_off_diagonal(f, j);
    note_growth(f, most);
    if (stands_alone(f, j, most)) {
        exchange_symmetrically(f, f->pivots, j);
        if (is_null(f, f->pivots, most))
            take_null_pivot(f);
        else
            take_single_pivot(f, window);
        return true;
    }
    const int32_t r = find_partner(f, j, most, window);
    if (r < 0) return false;
    exchange_symmetrically(f, f->pivots, r < j ? r : j);
    exchange_symmetrically(f, f->pivots + 1, r < j ? j : r);
    take_double_pivot(f, window);
    return true;
}

/* The diagonal entry is kept unless a candidate row's is much larger: exchanging rows is slow. */
static int32_t choose_row(spx_front *f, int32_t j)
{
    const real good_enough = 0.1;
    const scalar *x = column(f, j);
    const real most = largest(f->size - f->pivots, x + f->pivots);
    int32_t best = j;
    note_growth(f, most);
    if (rough_magnitude(x[j]) < good_enough * most)
        for (int32_t i = f->pivots; i < f->candidates; i++)
            if (rough_magnitude(x[i]) > rough_magnitude(x[best])) best = i;
    return most > f->tolerance && rough_magnitude(x[best]) >= f->threshold * most ? best : -1;
}

static void exchange_columns(const spx_front *f, int32_t i, int32_t j)
{
    if (f->kind != SPX_GENERAL) {
        exchange_symmetrically(f, i, j);
    } else if (i != j) {
        for (int32_t q = 0; q < f->size; q++) exchange(column(f, i) + q, column(f, j) + q);
        exchange_steps(f->col, i, j);
    }
}

static bool try_general_pivot(spx_front *f, int32_t j, int32_t window)
{
    const int32_t k = f->pivots, i = choose_row(f, j);
    if (i < 0) return false;
    scalar *pivot = column(f, k), *l = f->spare;
    exchange_columns(f, k, j);
    for (int32_t q = 0; i != k && q < f->size; q++) exchange(column(f, q) + k, column(f, q) + i);

    exchange_steps(f->row, k, i);
    const scalar d = pivot[k], inverse = reciprocal(d);
    scale_column(f, k + 1, inverse, pivot, l);
    for (int32_t q = whole_vectors(k + 1); q <= k; q++) l[q] = 0; /* these rows belong to U */
    for (int32_t q = k + 1; q < window; q++)
        subtract_column(f, k + 1, column(f, q)[k], l, column(f, q));
    memcpy(pivot + k + 1, l + k + 1, (size_t)(f->size - k - 1) * sizeof *l);
    record_pivot(f, d, 0, inverse, 0);
    note_size(f, rough_magnitude(d));
    return true;
}

/* Goes round the window until a whole round finds nothing. */
static void search_window(spx_front *f, int32_t window)
{
    for (int32_t j = f->pivots, failures = 0; failures < window - f->pivots; j++) {
        if (j >= window || j < f->pivots) j = f->pivots;
        const bool found = f->kind == SPX_GENERAL ? try_general_pivot(f, j, window)
                                                  : try_symmetric_pivot(f, j, window);
        failures = found ? 0 : failures + 1;
    }
}

enum { MOST_PANEL = 32 };

/* The pivots' rows of D U in the columns from `first`, several columns to a vector. */
static void solve_pivot_rows(const spx_front *f, range pivots, int32_t first)
{
    const int32_t count = pivots.end - pivots.begin;
    for (int32_t j = first; j < f->size; j += VEC_SCALARS) {
        const int cols = (int)spx_min(VEC_SCALARS, f->size - j);
        const scalar *from[VEC_SCALARS];
        for (int c = 0; c < VEC_SCALARS; c++)
            from[c] = column(f, j + (c < cols ? c : 0)) + pivots.begin;
        vec row[MOST_PANEL];
        for (int32_t q = 0; q < count; q++) {
#define LANE(l) ((const real *)(from[(l) / REALS_PER_SCALAR] + q))[(l) % REALS_PER_SCALAR]
            row[q] = (vec){EACH_LANE(LANE)};
#undef LANE
        }
        for (int32_t q = 0; q < count; q++) {
            const scalar *l = column(f, pivots.begin + q) + pivots.begin;
            const vec known = -row[q];
            for (int32_t i = q + 1; i < count; i++)
                row[i] = vec_add_product(row[i], vec_splat(l[i]), known);
        }
        for (int c = 0; c < cols; c++)
            for (int32_t q = 1; q < count; q++)
                column(f, j + c)[pivots.begin + q] = vec_at(row[q], c);
    }
}

/* Applies a panel's pivots to the candidate rows and columns beyond the window. */
static sprax_status update_candidates(const spx_front *f, range pivots, int32_t window)
{
    const range waiting = {window, f->candidates}, rest = {f->candidates, f->size};
    if (f->kind != SPX_GENERAL) return update_block(f, (range){window, f->size}, waiting, pivots);
    solve_pivot_rows(f, pivots, window);
    SPX_TRY(update_block(f, (range){pivots.end, f->size}, waiting, pivots));
    return update_block(f, (range){pivots.end, f->candidates}, rest, pivots);
}

/* The column that j needs in the window to make a pivot: itself, a partner, or -1 for none. */
static int32_t find_need(spx_front *f, int32_t j)
{
    if (f->kind == SPX_GENERAL) return choose_row(f, j) < 0 ? -1 : j;
    const real most = largest_off_diagonal(f, j);
    return stands_alone(f, j, most) ? j : find_partner(f, j, most, f->candidates);
}

/* Between panels every candidate is up to date. So a window can be made up of columns that will
 * do, while the others go behind `limit`. Returns its end. */
static int32_t pick_window(spx_front *f, int32_t panel, int32_t *limit)
{
    int32_t end = f->pivots;
    while (end < *limit && end < f->pivots + panel - 1) {
        const int32_t need = find_need(f, end);
        if (need < 0) {
            exchange_columns(f, end, --*limit);
        } else if (need >= ++end) {
            exchange_columns(f, end++, need);
            *limit = (int32_t)spx_max(*limit, end);
        }
    }
    return end;
}

/* Gives each remaining candidate a turn. */
static sprax_status make_round(spx_front *f, bool choosy)
{
    const int32_t panel = f->candidates > 256 ? MOST_PANEL : MOST_PANEL / 2;
    for (int32_t limit = f->candidates; f->pivots < limit;) {
        const int32_t before = f->pivots;
        const int32_t window =
            choosy ? pick_window(f, panel, &limit) : (int32_t)spx_min(before + panel, limit);
        search_window(f, window);
        if (f->pivots > before)
            SPX_TRY(update_candidates(f, (range){before, f->pivots}, window));
        else if (choosy && before < limit)
            exchange_columns(f, before, --limit); /* a tie led the search to another partner */
        if (window == f->candidates) break;
        choosy = choosy || f->pivots < window;
    }
    return SPRAX_OK;
}

static sprax_status eliminate(spx_front *f)
{
    f->pivots = 0;
    SPX_TRY(make_round(f, false));
    /* One window that held every candidate has been searched to the end. */
    for (int32_t before = -1; f->candidates > MOST_PANEL / 2 && f->pivots > before;) {
        before = f->pivots;
        SPX_TRY(make_round(f, true));
    }
    const range rest = {f->candidates, f->size};
    SPX_TRY(update_block(f, rest, rest, (range){0, f->pivots}));
    /* An unsymmetric null column must wait for the root to learn which row is redundant. */
    while (f->is_root && f->pivots < f->size) take_null_pivot(f);
    return SPRAX_OK;
}
