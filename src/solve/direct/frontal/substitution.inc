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

static void solve(spx_front_kind kind, const spx_front_factors *fronts, int32_t count,
                  bool transpose, void *b, void *x, void *spare)
{
    for (const spx_front_factors *s = fronts; s < fronts + count; s++)
        forward(kind, s, transpose ? s->upper : s->lower, transpose ? s->col : s->row,
                transpose ? s->row : s->col, b, x, spare);
    for (const spx_front_factors *s = fronts + count; s > fronts; s--)
        backward(kind, s - 1, transpose ? s[-1].lower : s[-1].upper,
                 transpose ? s[-1].row : s[-1].col, x, spare);
}
