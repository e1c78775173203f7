/* Forward and back substitution, front by front. */

/* y -= alpha x */
ALWAYS_INLINE void subtract_multiple(int32_t n, scalar alpha, const scalar *x, scalar *y)
{
    const vec factor = vec_splat(-alpha);
    int32_t i = 0;
    for (; i + VEC_SCALARS <= n; i += VEC_SCALARS)
        vec_store(vec_add_product(vec_load(y + i), vec_load(x + i), factor), y + i);
    for (; i < n; i++) y[i] -= times(alpha, x[i]);
}

ALWAYS_INLINE scalar dot(int32_t n, const scalar *x, const scalar *y)
{
    vec sum = {0}, other = {0};
    int32_t i = 0;
    for (; i + 2 * VEC_SCALARS <= n; i += 2 * VEC_SCALARS) {
        sum = vec_add_product(sum, vec_load(x + i), vec_load(y + i));
        other =
            vec_add_product(other, vec_load(x + i + VEC_SCALARS), vec_load(y + i + VEC_SCALARS));
    }
    scalar total = i ? vec_sum(sum + other) : 0;
    for (; i < n; i++) total += times(x[i], y[i]);
    return total;
}

/* Solves with L and D. The result goes from the steps `from` of b to the steps `to` of x. */
static void forward(spx_front_kind kind, const spx_front_factors *front, const scalar *l,
                    const int32_t *from, const int32_t *to, scalar *b, scalar *x, scalar *t)
{
    const int32_t k = front->pivots, m = front->size;
    for (int32_t i = 0; i < m; i++) t[i] = b[from[i]];
    for (int32_t q = 0; q < k; l += m - ++q) {
        for (int32_t i = q + 1; i < k; i++) t[i] -= times(t[q], l[i - q - 1]);
        subtract_multiple(m - k, t[q], l + k - q - 1, t + k);
    }
    for (int32_t i = k; i < m; i++) b[from[i]] = t[i];
    const scalar *inverse = front->inverse;
    for (int32_t q = 0; q < k; q++, inverse += 2) {
        scalar y = times(inverse[0], t[q]);
        if (q > 0) y += times(inverse[-1], t[q - 1]);
        if (q + 1 < k) y += times(mirror(kind, inverse[1]), t[q + 1]);
        x[to[q]] = y;
    }
}

/* For a Hermitian kind it works on conj(x), so as to read L as it is. */
static void backward(spx_front_kind kind, const spx_front_factors *front, const scalar *u,
                     const int32_t *step, scalar *x, scalar *t)
{
    const int32_t k = front->pivots, m = front->size;
    for (int32_t i = 0; i < m; i++) t[i] = mirror(kind, x[step[i]]);
    const scalar *row = u;
    for (int32_t q = 0; q < k; row += m - ++q) t[q] -= dot(m - k, row + k - q - 1, t + k);
    for (int32_t q = k - 1; q >= 0; q--) {
        row -= m - q - 1;
        scalar sum = t[q];
        for (int32_t i = k - 1; i > q; i--) sum -= times(row[i - q - 1], t[i]);
        t[q] = sum;
        x[step[q]] = mirror(kind, sum);
    }
}

/* One step's values in several columns, so that an entry of the factors is read once for all. */
enum { BUNDLE_VECS = SPX_FRONT_BUNDLE / sizeof(vec) };
typedef struct {
    vec part[BUNDLE_VECS];
} bundle;

/* y + alpha x */
ALWAYS_INLINE bundle add_multiple(bundle y, scalar alpha, bundle x)
{
    UNROLLED
    for (int v = 0; v < BUNDLE_VECS; v++)
        y.part[v] = vec_add_product(y.part[v], vec_splat(alpha), x.part[v]);
    return y;
}

static void forward_bundle(spx_front_kind kind, const spx_front_factors *front, const scalar *l,
                           const int32_t *from, const int32_t *to, bundle *b, bundle *x, bundle *t)
{
    const int32_t k = front->pivots, m = front->size;
    const scalar *inverse = front->inverse;
    for (int32_t i = 0; i < m; i++) t[i] = b[from[i]];
    for (int32_t q = 0; q < k; q++) {
        const bundle known = add_multiple((bundle){0}, -1, t[q]);
        for (int32_t i = q + 1; i < m; i++) t[i] = add_multiple(t[i], *l++, known);
    }
    for (int32_t i = k; i < m; i++) b[from[i]] = t[i];
    for (int32_t q = 0; q < k; q++, inverse += 2) {
        bundle y = add_multiple((bundle){0}, inverse[0], t[q]);
        if (q > 0) y = add_multiple(y, inverse[-1], t[q - 1]);
        x[to[q]] = q + 1 < k ? add_multiple(y, mirror(kind, inverse[1]), t[q + 1]) : y;
    }
}

static void backward_bundle(spx_front_kind kind, const spx_front_factors *front, const scalar *u,
                            const int32_t *step, bundle *x, bundle *t)
{
    const int32_t k = front->pivots, m = front->size;
    for (int32_t i = 0; i < m; i++) t[i] = x[step[i]];
    for (int32_t q = k - 1; q >= 0; q--) {
        const scalar *row = u + packed_start(m, q, 1);
        bundle sum = {0}, other = {0};
        int32_t i = m - 1;
        for (; i > q + 1; i -= 2) {
            other = add_multiple(other, mirror(kind, row[i - q - 1]), t[i]);
            sum = add_multiple(sum, mirror(kind, row[i - q - 2]), t[i - 1]);
        }
        if (i > q) sum = add_multiple(sum, mirror(kind, row[0]), t[i]);
        x[step[q]] = t[q] = add_multiple(add_multiple(t[q], -1, other), -1, sum);
    }
}

ALWAYS_INLINE void substitute(bool bundled, spx_front_kind kind, const spx_front_factors *fronts,
                              int32_t count, bool transpose, void *b, void *x, void *spare)
{
    for (int32_t node = 0; node < count; node++) {
        const spx_front_factors *s = &fronts[node];
        const scalar *l = transpose ? s->upper : s->lower;
        const int32_t *from = transpose ? s->col : s->row, *to = transpose ? s->row : s->col;
        if (bundled)
            forward_bundle(kind, s, l, from, to, b, x, spare);
        else
            forward(kind, s, l, from, to, b, x, spare);
    }
    for (int32_t node = count - 1; node >= 0; node--) {
        const spx_front_factors *s = &fronts[node];
        const scalar *u = transpose ? s->lower : s->upper;
        if (bundled)
            backward_bundle(kind, s, u, transpose ? s->row : s->col, x, spare);
        else
            backward(kind, s, u, transpose ? s->row : s->col, x, spare);
    }
}

static void solve(spx_front_kind kind, const spx_front_factors *fronts, int32_t count,
                  bool transpose, void *b, void *x, void *spare)
{
    substitute(false, kind, fronts, count, transpose, b, x, spare);
}

static void solve_bundle(spx_front_kind kind, const spx_front_factors *fronts, int32_t count,
                         bool transpose, void *b, void *x, void *spare)
{
    substitute(true, kind, fronts, count, transpose, b, x, spare);
}
