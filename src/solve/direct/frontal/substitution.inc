/* Forward and back substitution for one column, front by front. Threads take the subtrees that they
 * factorised, and share the panels of the large fronts above those. */

enum {
    STRIP = 4,         /* columns of a factor that are read side by side */
    PANEL = 128,       /* and that threads share at a time */
    SHARED_ROWS = 256, /* in a panel that is worth sharing */
    LEAST_LEAD = 256   /* values by which prefetching is ahead */
};

/* A factor of a front of m rows: the result's [i] is entry (i, q), for i > q. */
ALWAYS_INLINE const scalar *factor_column(const scalar *l, int32_t m, int32_t q)
{
    return l + packed_start(m, q, 1) - q - 1;
}

/* Asks for as many bytes as one step along a strip reads. */
ALWAYS_INLINE void prefetch_step(int width, const scalar *p, ptrdiff_t lead)
{
    UNROLLED
    for (size_t line = 0; line < width * sizeof(vec); line += 64)
        prefetch_ahead(p, (size_t)lead * sizeof *p + line);
}

/* t[rows] -= L[rows, q + (0 .. width)] t[q + (0 .. width)]. It rewrites the last vector whole. */
ALWAYS_INLINE void subtract_strip(int width, const scalar *const l[STRIP], int32_t q, range rows,
                                  ptrdiff_t lead, scalar *t)
{
    vec known[STRIP];
    UNROLLED
    for (int c = 0; c < width; c++) known[c] = vec_splat(-t[q + c]);
    int32_t i = rows.begin;
    for (const scalar *next = l[0] + i; i + VEC_SCALARS <= rows.end; i += VEC_SCALARS) {
        vec sum = vec_load(t + i);
        prefetch_step(width, next += width * VEC_SCALARS, lead);
        UNROLLED
        for (int c = 0; c < width; c++) sum = vec_add_product(sum, vec_load(l[c] + i), known[c]);
        vec_store(sum, t + i);
    }
    if (i >= rows.end) return;
    vec sum = vec_load(t + i);
    UNROLLED
    for (int c = 0; c < width; c++)
        sum = vec_add_product(sum, vec_load_first(l[c] + i, rows.end - i), known[c]);
    vec_store(sum, t + i);
}

/* t[q + (0 .. width)] -= L[rows, q + (0 .. width)]^T t[rows] */
ALWAYS_INLINE void dot_strip(int width, const scalar *const l[STRIP], int32_t q, range rows,
                             ptrdiff_t lead, scalar *t)
{
    vec sum[STRIP] = {0};
    int32_t i = rows.begin;
    for (const scalar *next = l[0] + i; i + VEC_SCALARS <= rows.end; i += VEC_SCALARS) {
        const vec known = vec_load(t + i);
        prefetch_step(width, next += width * VEC_SCALARS, lead);
        UNROLLED
        for (int c = 0; c < width; c++) sum[c] = vec_add_product(sum[c], vec_load(l[c] + i), known);
    }
    const vec known = vec_load_first(t + i, rows.end - i);
    UNROLLED
    for (int c = 0; c < width; c++)
        t[q + c] -= vec_sum(vec_add_product(sum[c], vec_load_first(l[c] + i, rows.end - i), known));
}

ALWAYS_INLINE void solve_triangle(bool forward, int width, const scalar *const l[STRIP], int32_t q,
                                  scalar *t)
{
    scalar x[STRIP];
    UNROLLED
    for (int c = 0; c < width; c++) {
        const int own = forward ? c : width - 1 - c;
        x[own] = t[q + own];
        UNROLLED
        for (int e = 0; e < c; e++) {
            const int other = forward ? e : width - 1 - e;
            x[own] -= times(forward ? l[other][q + own] : l[own][q + other], x[other]);
        }
        t[q + own] = x[own];
    }
}

/* A strip's rows from `rows.begin`; or with `solves`, its own triangle and the rows below that. */
ALWAYS_INLINE void pass_strip(bool forward, bool solves, int width, const scalar *factor, int32_t m,
                              int32_t q, range rows, scalar *t)
{
    const ptrdiff_t lead = spx_max(LEAST_LEAD, (int64_t)STRIP * (m - q));
    const scalar *l[STRIP];
    UNROLLED
    for (int c = 0; c < width; c++)
        l[c] = c ? l[c - 1] + m - q - c - 1 : factor_column(factor, m, q);
    if (solves) rows.begin = q + width;
    if (!forward) dot_strip(width, l, q, rows, -lead, t);
    if (solves) solve_triangle(forward, width, l, q, t);
    if (forward) subtract_strip(width, l, q, rows, lead, t);
}

/* The strips of some columns, in the direction of the substitution. */
ALWAYS_INLINE void pass_columns(bool forward, bool solves, const scalar *factor, int32_t m,
                                range cols, range rows, scalar *t)
{
    const int32_t strips = (cols.end - cols.begin + STRIP - 1) / STRIP;
    for (int32_t s = 0; s < strips; s++) {
        const int32_t q = cols.begin + STRIP * (forward ? s : strips - 1 - s);
        if (cols.end - q >= STRIP)
            pass_strip(forward, solves, STRIP, factor, m, q, rows, t);
        else if (cols.end - q == 3)
            pass_strip(forward, solves, 3, factor, m, q, rows, t);
        else if (cols.end - q == 2)
            pass_strip(forward, solves, 2, factor, m, q, rows, t);
        else
            pass_strip(forward, solves, 1, factor, m, q, rows, t);
    }
}

/* What lies below the triangle of some pivots. */
typedef struct {
    const scalar *factor;
    int32_t size;
    range pivots;
    scalar *t;
} panel;

/* Each part takes whole vectors of rows. */
static void subtract_panel(void *data, spx_part part)
{
    const panel *p = data;
    const range rows = {p->pivots.end + (int32_t)part.begin * VEC_SCALARS,
                        (int32_t)spx_min(p->pivots.end + part.end * VEC_SCALARS, p->size)};
    pass_columns(true, false, p->factor, p->size, p->pivots, rows, p->t);
}

/* Each part takes some columns. */
static void dot_panel(void *data, spx_part part)
{
    const panel *p = data;
    const range cols = {p->pivots.begin + (int32_t)part.begin, p->pivots.begin + (int32_t)part.end};
    pass_columns(false, false, p->factor, p->size, cols, (range){p->pivots.end, p->size}, p->t);
}

/* t = L^-1 t, or L^-T t, for the front's columns of L. */
ALWAYS_INLINE void pass_front(bool forward, const spx_front_factors *front, const scalar *factor,
                              int parts, scalar *t)
{
    const int32_t k = front->pivots, m = front->size, width = parts > 1 ? PANEL : k;
    for (int32_t done = 0; done < k; done += width) {
        const int32_t q = forward || parts == 1 ? done : (k - 1 - done) / PANEL * PANEL;
        panel p = {factor, m, {q, (int32_t)spx_min(q + width, k)}, t};
        const int32_t below = m - p.pivots.end;
        const bool shared = parts > 1 && below >= SHARED_ROWS;
        if (shared && !forward) spx_parallel_for(parts, p.pivots.end - q, dot_panel, &p);
        pass_columns(forward, true, factor, m, p.pivots, (range){0, shared ? p.pivots.end : m}, t);
        if (shared && forward)
            spx_parallel_for(parts, (below + VEC_SCALARS - 1) / VEC_SCALARS, subtract_panel, &p);
    }
}

/* A front as one of A and A^T sees it. */
typedef struct {
    const scalar *lower, *upper;
    const int32_t *equation, *unknown;
} front_view;

ALWAYS_INLINE front_view view_of(const spx_front_factors *s, bool transpose)
{
    return transpose ? (front_view){s->upper, s->lower, s->col, s->row}
                     : (front_view){s->lower, s->upper, s->row, s->col};
}

/* Solves with L and D. Updates of later steps go to `owed`, which is b or else starts as zeros. */
static void forward(const spx_substitution *job, const spx_front_factors *front, int parts,
                    scalar *owed, scalar *t)
{
    const front_view v = view_of(front, job->transpose);
    const int32_t k = front->pivots, m = front->size;
    const scalar *inverse = front->inverse, *b = job->b;
    scalar *x = job->x;
    for (int32_t i = 0; i < m; i++) t[i] = owed[v.equation[i]];
    for (int32_t q = 0; owed != b && q < k; q++) {
        t[q] += b[v.equation[q]];
        owed[v.equation[q]] = 0;
    }
    pass_front(true, front, v.lower, parts, t);
    for (int32_t i = k; i < m; i++) owed[v.equation[i]] = t[i];
    for (int32_t q = 0; q < k; q++, inverse += 2) {
        scalar y = times(inverse[0], t[q]);
        if (q > 0) y += times(inverse[-1], t[q - 1]);
        if (q + 1 < k) y += times(mirror(job->kind, inverse[1]), t[q + 1]);
        x[v.unknown[q]] = y;
    }
}

/* For a Hermitian kind it works on conj(x), so as to read L as it is. */
static void backward(const spx_substitution *job, const spx_front_factors *front, int parts,
                     scalar *t)
{
    const front_view v = view_of(front, job->transpose);
    scalar *x = job->x;
    for (int32_t i = 0; i < front->size; i++) t[i] = mirror(job->kind, x[v.unknown[i]]);
    pass_front(false, front, v.upper, parts, t);
    for (int32_t q = 0; q < front->pivots; q++) x[v.unknown[q]] = mirror(job->kind, t[q]);
}

/* A part's room for a front, which all but the first have their `owed` after. */
static scalar *room_of(const spx_substitution *job, int part)
{
    return (scalar *)job->work + spx_substitution_work(job, part);
}

static scalar *owed_by(const spx_substitution *job, int part)
{
    return part == 0 ? job->b : room_of(job, part) + spx_substitution_work(job, 1);
}

static void forward_subtrees(void *data, spx_part part)
{
    const spx_substitution *job = data;
    scalar *owed = owed_by(job, part.index), *t = room_of(job, part.index);
    for (int32_t node = 0; node < job->count; node++)
        if (job->owner[node] == part.index) forward(job, &job->fronts[node], 1, owed, t);
}

static void backward_subtrees(void *data, spx_part part)
{
    const spx_substitution *job = data;
    scalar *t = room_of(job, part.index);
    for (int32_t node = job->count - 1; node >= 0; node--)
        if (job->owner[node] == part.index) backward(job, &job->fronts[node], 1, t);
}

static void settle_debts(const spx_substitution *job, const spx_front_factors *front)
{
    const int32_t *equation = view_of(front, job->transpose).equation;
    for (int part = 1; part < job->parts; part++) {
        scalar *owed = owed_by(job, part), *b = job->b;
        for (int32_t q = 0; q < front->pivots; q++) {
            b[equation[q]] += owed[equation[q]];
            owed[equation[q]] = 0;
        }
    }
}

static void solve(spx_substitution *job)
{
    const int top = job->parts;
    spx_parallel_for(job->parts, job->parts, forward_subtrees, job);
    for (int32_t node = 0; top > 1 && node < job->count; node++) {
        if (job->owner[node] != top) continue;
        settle_debts(job, &job->fronts[node]);
        forward(job, &job->fronts[node], job->parts, job->b, job->work);
    }
    for (int32_t node = job->count - 1; top > 1 && node >= 0; node--)
        if (job->owner[node] == top) backward(job, &job->fronts[node], job->parts, job->work);
    spx_parallel_for(job->parts, job->parts, backward_subtrees, job);
}
