/* Substitution for several columns at once, so that an entry of the factors is read once for all.
 */

/* One step's values in those columns. */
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

ALWAYS_INLINE void forward_strip(int width, const scalar *factor, int32_t m, int32_t q, bundle *t)
{
    const scalar *l[STRIP];
    bundle known[STRIP];
    UNROLLED
    for (int c = 0; c < width; c++) {
        l[c] = factor_column(factor, m, q + c);
        UNROLLED
        for (int e = 0; e < c; e++) t[q + c] = add_multiple(t[q + c], l[e][q + c], known[e]);
        known[c] = add_multiple((bundle){0}, -1, t[q + c]);
    }
    const scalar *next = l[width - 1] + m;
    for (int32_t i = q + width; i < m; i++) {
        bundle sum = t[i];
        prefetch_ahead(next += width, LEAST_LEAD);
        UNROLLED
        for (int c = 0; c < width; c++) sum = add_multiple(sum, l[c][i], known[c]);
        t[i] = sum;
    }
}

ALWAYS_INLINE void backward_strip(int width, spx_front_kind kind, const scalar *factor, int32_t m,
                                  int32_t q, bundle *t)
{
    const scalar *u[STRIP] = {0};
    bundle sum[STRIP] = {0};
    UNROLLED
    for (int c = 0; c < width; c++) u[c] = factor_column(factor, m, q + c);
    const scalar *next = u[0] + q;
    for (int32_t i = q + width; i < m; i++) {
        prefetch_ahead(next -= width, -(size_t)LEAST_LEAD);
        UNROLLED
        for (int c = 0; c < width; c++) sum[c] = add_multiple(sum[c], mirror(kind, u[c][i]), t[i]);
    }
    UNROLLED
    for (int c = width - 1; c >= 0; c--) {
        t[q + c] = add_multiple(t[q + c], -1, sum[c]);
        UNROLLED
        for (int e = 0; e < c; e++)
            sum[e] = add_multiple(sum[e], mirror(kind, u[e][q + c]), t[q + c]);
    }
}

static void forward_bundle(const spx_substitution *job, const spx_front_factors *front)
{
    const front_view v = view_of(front, job->transpose);
    const int32_t k = front->pivots, m = front->size;
    const scalar *inverse = front->inverse;
    bundle *b = job->b, *x = job->x, *t = job->work;
    for (int32_t i = 0; i < m; i++) t[i] = b[v.equation[i]];
    for (int32_t q = 0; q + STRIP <= k; q += STRIP) forward_strip(STRIP, v.lower, m, q, t);
    for (int32_t q = k - k % STRIP; q < k; q++) forward_strip(1, v.lower, m, q, t);
    for (int32_t i = k; i < m; i++) b[v.equation[i]] = t[i];
    for (int32_t q = 0; q < k; q++, inverse += 2) {
        bundle y = add_multiple((bundle){0}, inverse[0], t[q]);
        if (q > 0) y = add_multiple(y, inverse[-1], t[q - 1]);
        if (q + 1 < k) y = add_multiple(y, mirror(job->kind, inverse[1]), t[q + 1]);
        x[v.unknown[q]] = y;
    }
}

static void backward_bundle(const spx_substitution *job, const spx_front_factors *front)
{
    const front_view v = view_of(front, job->transpose);
    const int32_t k = front->pivots, m = front->size, whole = k - k % STRIP;
    bundle *x = job->x, *t = job->work;
    for (int32_t i = 0; i < m; i++) t[i] = x[v.unknown[i]];
    for (int32_t q = k - 1; q >= whole; q--) backward_strip(1, job->kind, v.upper, m, q, t);
    for (int32_t q = whole - STRIP; q >= 0; q -= STRIP)
        backward_strip(STRIP, job->kind, v.upper, m, q, t);
    for (int32_t q = 0; q < k; q++) x[v.unknown[q]] = t[q];
}

static void solve_bundle(const spx_substitution *job)
{
    for (int32_t node = 0; node < job->count; node++) forward_bundle(job, &job->fronts[node]);
    for (int32_t node = job->count - 1; node >= 0; node--) backward_bundle(job, &job->fronts[node]);
}
