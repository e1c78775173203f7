/* Incomplete elimination row by row, in a dense work row (Saad 2003, chapter 10: algorithms 10.4,
 * 10.5 and 10.6). Unlike ILUT's fixed count a row, the limit on
 * fill is a running total, so that sparse early rows save room for the dense late ones. */

/* The work row on its way to the factors. */
typedef struct {
    int32_t step, index;
    real size; /* its largest entry in A */
    scalar diagonal;
} row_facts;

ALWAYS_INLINE void subtract_row(const spx_triangles *m, const spx_triangle *t, int64_t first,
                                int32_t length, scalar alpha, scalar *w)
{
    const int32_t *col = t->col + first;
    const void *value = t->value;
    if (CAN_NARROW && m->narrow)
        for (int32_t k = 0; k < length; k++)
            w[col[k]] -= times(alpha, entry(true, value, first + k));
    else
        for (int32_t k = 0; k < length; k++)
            w[col[k]] -= times(alpha, entry(false, value, first + k));
}

ALWAYS_INLINE row_facts load_row(const spx_factoring *job, int32_t step, scalar *w)
{
    const sprax_csr *a = job->a;
    const scalar *value = a->value;

    row_facts row = {step, job->m->row[step], 0, 0};
    w[row.index] = 0;
    for (int64_t k = a->start[row.index]; k < a->start[row.index + 1]; k++) {
        w[a->col[k]] = value[k];
        row.size = rough_magnitude(value[k]) > row.size ? rough_magnitude(value[k]) : row.size;
    }
    row.diagonal = w[row.index];
    if (job->m->shift > 0) {
        /* A zero moves down, which makes a saddle point's matrix quasi-definite. */
        const real size = magnitude(row.diagonal), from_zero = job->rule->hermitian ? 1 : -1;
        w[row.index] +=
            (real)job->m->shift * row.size * (size > 0 ? row.diagonal / size : from_zero);
    }
    return row;
}

/* Returns the entry's size, so that a sum of them shows an overflow. */
ALWAYS_INLINE real append(const spx_triangles *m, const spx_triangle *t, int64_t *end, int32_t col,
                          scalar value)
{
    t->col[*end] = col;
    set_entry(m->narrow, value, t->value, (*end)++);
    return rough_magnitude(value);
}

/* Records the pivot's reciprocal, and says whether it will do. An empty row keeps its unknown at 0.
 */
ALWAYS_INLINE bool set_pivot(const spx_factoring *job, const row_facts *row, scalar pivot,
                             scalar *inverse)
{
    const spx_fill_rule *rule = job->rule;
    const real cancelled = 1000 * REAL_EPSILON * rough_magnitude(row->diagonal);
    if (rule->hermitian) pivot = real_part(pivot);
    *inverse = ((scalar *)job->m->inverse)[row->step] = row->size > 0 ? 1 / pivot : 0;
    if (row->size == 0) return true;
    if (rule->hermitian && (real_part(pivot) < 0) != (real_part(row->diagonal) < 0)) return false;
    return rough_magnitude(pivot) > cancelled && isfinite(rough_magnitude(*inverse));
}

ALWAYS_INLINE spx_rows_outcome close_row(const spx_factoring *job, spx_row_maker *maker,
                                         int32_t step, int64_t lower_end, int64_t upper_end,
                                         real total)
{
    job->m->lower.length[step] = (int32_t)(lower_end - maker->lower_end);
    job->m->upper.length[step] = (int32_t)(upper_end - maker->upper_end);
    job->upper_at[step] = maker->upper_end;
    maker->lower_end = lower_end;
    maker->upper_end = upper_end;
    return (job->m->narrow ? total < FLT_MAX : isfinite(total)) ? SPX_ROWS_DONE : SPX_ROWS_OVERFLOW;
}

/* A long row of U, whose columns ascend, is searched for the few entries that this row holds. */
static void subtract_long_row(const spx_factoring *job, int32_t index, int32_t earlier,
                              scalar alpha, scalar *w)
{
    const spx_triangle *u = &job->m->upper;
    for (int64_t k = job->a->start[index]; k < job->a->start[index + 1]; k++) {
        const int32_t col = job->a->col[k];
        int64_t low = job->upper_at[earlier];
        for (int32_t count = u->length[earlier]; count > 1; count -= count / 2)
            low += u->col[low + count / 2] <= col ? count / 2 : 0;
        if (u->col[low] == col) w[col] -= times(alpha, entry(job->m->narrow, u->value, low));
    }
}

/* Updates outside the pattern land on places of `w` that are set afresh before they are read. */
static spx_rows_outcome make_plain_row(const spx_factoring *job, spx_row_maker *maker, int32_t step)
{
    enum { LONG_ROW = 32 }; /* times the length of this one */
    const spx_triangles *m = job->m;
    const spx_fill_rule *rule = job->rule;
    const int32_t *col = job->a->col, *step_of = job->step_of, seam = m->first_step[m->parts];
    scalar *w = maker->w, inverse;
    const row_facts row = load_row(job, step, w);
    const int64_t first = job->a->start[row.index], last = job->a->start[row.index + 1];
    int64_t lower_end = maker->lower_end, upper_end = maker->upper_end;
    real total = 0;
    /* Steps ascend with the columns, first off the seam and then on it. */
    for (int32_t from = 0, to = step < seam ? step : seam; from < step; from = to, to = step) {
        for (int64_t k = first; k < last && (step >= seam || col[k] < row.index); k++) {
            const int32_t earlier = step_of[col[k]];
            if (earlier < from || earlier >= to) continue;
            const scalar alpha = w[col[k]];
            total += append(m, &m->lower, &lower_end, col[k],
                            times(alpha, ((scalar *)m->inverse)[earlier]));
            if (rule->kind != SPX_ZERO_FILL) continue;
            if (m->upper.length[earlier] > LONG_ROW * (last - first))
                subtract_long_row(job, row.index, earlier, alpha, w);
            else
                subtract_row(m, &m->upper, job->upper_at[earlier], m->upper.length[earlier], alpha,
                             w);
        }
    }
    if (!set_pivot(job, &row, w[row.index] / (real)rule->omega, &inverse))
        return SPX_ROWS_SMALL_PIVOT;
    for (int64_t k = first; k < last && rule->kind != SPX_SWEEP_FORWARD; k++)
        if (step_of[col[k]] > step)
            total += append(m, &m->upper, &upper_end, col[k], times(inverse, w[col[k]]));
    return close_row(job, maker, step, lower_end, upper_end, total);
}

/* The columns of a row with fill: those still to be eliminated in a heap of steps, the others in
 * `list`, with L's from the front and U's from the back. */
typedef struct {
    int32_t *heap, *lower, *upper;
    int32_t waiting, lowers, uppers;
} row_pattern;

ALWAYS_INLINE void add_column(const spx_factoring *job, int32_t step, int32_t col, row_pattern *p)
{
    const int32_t its_step = job->step_of[col];
    if (its_step >= step) {
        *--p->upper = col;
        p->uppers++;
        return;
    }
    int32_t at = p->waiting++;
    for (; at > 0 && p->heap[(at - 1) / 2] > its_step; at = (at - 1) / 2)
        p->heap[at] = p->heap[(at - 1) / 2];
    p->heap[at] = its_step;
}

ALWAYS_INLINE int32_t take_earliest(row_pattern *p)
{
    const int32_t earliest = p->heap[0], last = p->heap[--p->waiting];
    int64_t at = 0;
    for (int64_t child = 1; child < p->waiting; at = child, child = 2 * at + 1) {
        child += p->heap[child + 1] < p->heap[child]; /* `last` still stands past the end */
        if (p->heap[child] >= last) break;
        p->heap[at] = p->heap[child];
    }
    p->heap[at] = last;
    return earliest;
}

/* Lists the columns of L in order. Fill that is too deep never enters the pattern. */
static void fill_by_levels(const spx_factoring *job, spx_row_maker *maker, int32_t step,
                           row_pattern *p)
{
    const spx_triangles *m = job->m;
    const int32_t *upper_col = m->upper.col, deepest = job->rule->level + 1;
    const uint8_t *upper_level = job->upper_level;
    uint8_t *level = maker->level;
    while (p->waiting > 0) {
        const int32_t earlier = take_earliest(p), col = m->row[earlier], depth = level[col];
        const int64_t first = job->upper_at[earlier], end = first + m->upper.length[earlier];
        level[col] = 0;
        p->lower[p->lowers++] = col;
        for (int64_t k = first; depth < deepest && k < end; k++) {
            const int32_t j = upper_col[k], reached = depth + upper_level[k];
            if (reached > deepest || (level[j] != 0 && level[j] <= reached)) continue;
            if (level[j] == 0) {
                ((scalar *)maker->w)[j] = 0;
                add_column(job, step, j, p);
            }
            level[j] = (uint8_t)reached;
        }
    }
}

static void eliminate_by_levels(const spx_factoring *job, spx_row_maker *maker,
                                const row_facts *row, row_pattern *p)
{
    const spx_triangles *m = job->m;
    scalar *w = maker->w;
    fill_by_levels(job, maker, row->step, p);
    int32_t kept = 0;
    for (int32_t k = 0; k < p->lowers; k++) {
        const int32_t col = p->lower[k], earlier = job->step_of[col];
        if (rough_magnitude(w[col]) < maker->tolerance * row->size) continue;
        p->lower[kept++] = col;
        subtract_row(m, &m->upper, job->upper_at[earlier], m->upper.length[earlier], w[col], w);
        maker->spare_work -= m->upper.length[earlier];
    }
    p->lowers = kept;
}

static void eliminate_by_size(const spx_factoring *job, spx_row_maker *maker, const row_facts *row,
                              row_pattern *p)
{
    const spx_triangles *m = job->m;
    const int32_t *upper_col = m->upper.col;
    scalar *w = maker->w;
    uint8_t *level = maker->level;
    while (p->waiting > 0) {
        const int32_t earlier = take_earliest(p), col = m->row[earlier];
        const int64_t first = job->upper_at[earlier], end = first + m->upper.length[earlier];
        level[col] = 0;
        if (rough_magnitude(w[col]) < maker->tolerance * row->size) continue;
        p->lower[p->lowers++] = col;
        for (int64_t k = first; k < end; k++) {
            const int32_t j = upper_col[k];
            if (level[j] != 0) continue;
            level[j] = 1;
            w[j] = 0;
            add_column(job, row->step, j, p);
        }
        subtract_row(m, &m->upper, first, m->upper.length[earlier], w[col], w);
        maker->spare_work -= m->upper.length[earlier];
    }
}

/* Keeps the listed columns whose entries reach `least`. Returns how many. */
static int32_t keep_large(const scalar *w, real least, int32_t count, int32_t *list)
{
    int32_t kept = 0;
    for (int32_t k = 0; k < count; k++) {
        list[kept] = list[k];
        kept += rough_magnitude(w[list[k]]) >= least;
    }
    return kept;
}

/* Drops ever larger entries until the row fits its share of the room. While rows do not fit, the
 * tolerance rises, which saves computing entries that would be dropped. */
static void fit_row(const spx_factoring *job, spx_row_maker *maker, const row_facts *row,
                    row_pattern *p)
{
    const double share_of_spare = 1.0 / 16, rise = 1.2, loosest = 0.1;
    const double own =
        job->rule->max_fill * (double)(job->a->start[row->index + 1] - job->a->start[row->index]);
    const double room = fmax(0, own - 1 + share_of_spare * maker->spare_entries);
    const bool fits = p->lowers + p->uppers <= room;
    real least = (real)fmax(maker->tolerance, REAL_EPSILON) * row->size;
    while (p->lowers + p->uppers > room) {
        least = least > 0 && isfinite(least) ? 2 * least : (real)NAN; /* which nothing reaches */
        p->lowers = keep_large(maker->w, least, p->lowers, p->lower);
        p->uppers = keep_large(maker->w, least, p->uppers, p->upper);
    }
    maker->spare_entries += fmax(0, own - 1) - p->lowers - p->uppers;
    maker->tolerance = fmax(job->rule->tolerance, fits ? maker->tolerance / rise
                                                       : fmin(maker->tolerance * rise, loosest));
}

static spx_rows_outcome store_row(const spx_factoring *job, spx_row_maker *maker, int32_t step,
                                  const row_pattern *p)
{
    const spx_triangles *m = job->m;
    const scalar *w = maker->w, *inverse = m->inverse;
    int64_t lower_end = maker->lower_end, upper_end = maker->upper_end;
    real total = 0;
    for (int32_t k = 0; k < p->lowers; k++) {
        const int32_t col = p->lower[k];
        total += append(m, &m->lower, &lower_end, col, times(w[col], inverse[job->step_of[col]]));
    }
    for (int32_t k = 0; k < p->uppers; k++) {
        const int32_t col = p->upper[k];
        /* The heap is empty by now, and lends its room to the levels. */
        if (job->upper_level) job->upper_level[upper_end] = (uint8_t)p->heap[col];
        total += append(m, &m->upper, &upper_end, col, times(w[col], inverse[step]));
    }
    return close_row(job, maker, step, lower_end, upper_end, total);
}

static spx_rows_outcome make_filled_row(const spx_factoring *job, spx_row_maker *maker,
                                        int32_t step)
{
    const sprax_csr *a = job->a;
    scalar *w = maker->w, inverse;
    const row_facts row = load_row(job, step, w);
    row_pattern p = {.heap = maker->heap, .lower = maker->list, .upper = maker->list + a->rows};
    add_column(job, step, row.index, &p);
    maker->level[row.index] = 1;
    for (int64_t k = a->start[row.index]; k < a->start[row.index + 1]; k++) {
        if (maker->level[a->col[k]] == 0) add_column(job, step, a->col[k], &p);
        maker->level[a->col[k]] = 1;
    }
    (job->upper_level ? eliminate_by_levels : eliminate_by_size)(job, maker, &row, &p);
    const scalar pivot = w[row.index];
    const real least =
        (real)maker->tolerance * REAL_FUNCTION(fmin)(row.size, rough_magnitude(pivot));
    int32_t kept = 0;
    for (int32_t k = 0; k < p.uppers; k++) {
        const int32_t col = p.upper[k], depth = maker->level[col];
        maker->level[col] = 0;
        if (job->upper_level) p.heap[col] = depth;
        p.upper[kept] = col;
        kept += col != row.index && rough_magnitude(w[col]) >= least;
    }
    p.uppers = kept;
    if (maker->spare_work < 0) return SPX_ROWS_TOO_DEAR;
    if (!set_pivot(job, &row, pivot, &inverse)) return SPX_ROWS_SMALL_PIVOT;
    fit_row(job, maker, &row, &p);
    return store_row(job, maker, step, &p);
}

static spx_rows_outcome make_rows(const spx_factoring *job, spx_row_maker *maker, int32_t begin,
                                  int32_t end)
{
    for (int32_t step = begin; step < end; step++) {
        maker->row = job->m->row[step];
        const spx_rows_outcome outcome = job->rule->kind == SPX_SOME_FILL
                                             ? make_filled_row(job, maker, step)
                                             : make_plain_row(job, maker, step);
        if (outcome != SPX_ROWS_DONE) return outcome;
    }
    return SPX_ROWS_DONE;
}
