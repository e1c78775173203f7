/* For coarsening_kernels.inc: the rows of a smoothed prolongator. */

/* A prolongator's row reaches at most this many aggregates, so that a dense row stays one. */
enum { LONGEST_ROW = 48, MOST_MODES = 8 };

/* The aggregates that one row reaches, and a dense row of sums over all aggregates. Between rows
 * `used` and `sum` are all zeros. */
typedef struct {
    int32_t *list;
    uint16_t *used;
    scalar *sum;
} reach;

/* Whether an aggregate is new cannot be predicted, so nothing branches on it. */
static inline int64_t note(reach row, int64_t count, int32_t aggregate)
{
    row.list[count] = aggregate;
    count += 1 - row.used[aggregate];
    row.used[aggregate] = 1;
    return count;
}

/* Where list[p] stands in rising order. */
static inline int64_t rank_of(const int32_t *list, int64_t count, int64_t p)
{
    int64_t below = 0;
    for (int64_t q = 0; q < count; q++) below += list[q] < list[p];
    return below;
}

/* A row of the constant mode's prolongator reaches its own aggregate and at most 7 others. */
enum { SLOTS = 8, BATCH_VECTORS = 4, BATCH = BATCH_VECTORS * VEC_LANES };

typedef union {
    vec vectors[BATCH_VECTORS];
    real one[BATCH];
} weights;

typedef union {
    vec_mask vectors[BATCH_VECTORS];
    __typeof__(((vec_mask){0})[0]) one[BATCH];
} numbers;

/* Some rows' links by aggregate, a row to a lane. Slot 0 is at home; the one past the last takes
 * what does not fit. */
typedef struct {
    numbers aggregate[SLOTS + 1], rank[SLOTS], kept;
    weights weight[SLOTS + 1];
    weights diagonal, linked; /* the sums of a row's entries and of its strong links */
} batch;

/* An entry of a row over minus its diagonal. With no aggregate, a node is as good as fixed. */
static inline real link_to(int32_t aggregate, scalar turn, scalar value)
{
    return aggregate >= 0 ? real_part(times(turn, value)) : 0;
}

/* For a row whose links abroad overflow the slots: adds them up by aggregate, and leaves the
 * strongest or, of a hub's many, none. What is left out goes home. */
static void merge_links(const spx_prolongation *job, int64_t i, reach row, int lane, batch *b)
{
    const sprax_csr a = *job->a;
    const scalar turn = -((const scalar *)job->inverse_diagonal)[i];
    real *sum = (real *)row.sum;
    int64_t count = 0;
    for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
        const int32_t other = job->label[a.col[k]];
        if (!job->strength[k] || other < 0 || other == job->label[i]) continue;
        count = note(row, count, other);
        sum[other] += link_to(other, turn, ((const scalar *)a.value)[k]);
    }
    for (int s = 1; s < SLOTS; s++) b->weight[s].one[lane] = 0;
    for (int64_t p = 0; p < count; p++) {
        const int32_t other = row.list[p];
        int slot = p + 1 < SLOTS ? (int)p + 1 : 1;
        for (int s = 2; p + 1 >= SLOTS && s < SLOTS; s++)
            if (b->weight[s].one[lane] < b->weight[slot].one[lane]) slot = s;
        if (count <= LONGEST_ROW && sum[other] > b->weight[slot].one[lane]) {
            b->aggregate[slot].one[lane] = other;
            b->weight[slot].one[lane] = sum[other];
        }
        sum[other] = 0;
        row.used[other] = 0;
    }
}

ALWAYS_INLINE void list_links(const spx_prolongation *job, const sprax_csr a, int64_t i, reach row,
                              int lane, batch *restrict b)
{
    const scalar *value = a.value, turn = -((const scalar *)job->inverse_diagonal)[i];
    const int32_t *label = job->label, own = label[i];
    const uint8_t *strength = job->strength;
    real diagonal = 0, linked = 0;
    int64_t slot = 1;
    for (int64_t k = a.start[i], end = a.start[i + 1]; k < end; k++) {
        const int32_t other = label[a.col[k]];
        const real link = link_to(other, turn, value[k]);
        const int follow = (strength[k] != 0) & (other >= 0);
        diagonal -= link;
        linked += link * (real)follow;
        b->aggregate[spx_min(slot, SLOTS)].one[lane] = other;
        b->weight[spx_min(slot, SLOTS)].one[lane] = link;
        slot += follow & (other != own);
    }
    b->weight[spx_min(slot, SLOTS)].one[lane] = 0;

    b->diagonal.one[lane] = diagonal;
    b->linked.one[lane] = linked;
    if (slot > SLOTS) merge_links(job, i, row, lane, b);
}

/* A Jacobi step on the matrix with its weak links moved to the diagonal, and then the small weights
 * shared among the others. Both keep the row's sum. Every slot meets every other, for a vector of
 * rows at once, since no branch here could be predicted. Dropped slots rank just past the rest. */
ALWAYS_INLINE void weigh_slots(real damping, real cutoff, int v, batch *b)
{
    const vec linked = b->linked.vectors[v];
    const vec whole = each_larger(b->diagonal.vectors[v] + linked, linked);
    vec weight[SLOTS], abroad = {0}, left = {0};
    vec_mask name[SLOTS], kept = {0};
    name[0] = b->aggregate[0].vectors[v];
    UNROLLED
    for (int s = 1; s < SLOTS; s++) {
        name[s] = b->aggregate[s].vectors[v];
        abroad += weight[s] = b->weight[s].vectors[v];
        UNROLLED
        for (int t = 1; t < s; t++) {
            const vec_mask same = (name[t] == name[s]) & (weight[t] > 0);
            weight[t] += where(same, weight[s]);
            weight[s] = where(~same, weight[s]);
        }
    }
    const vec_mask alone = ~(linked > 0);
    vec most = weight[0] =
        (1 / damping - 1) * whole + where(linked > abroad, linked - abroad) + where(alone, all(1));
    const vec total = either(alone, all(1), damping * (weight[0] + abroad) / whole);
    UNROLLED
    for (int s = 1; s < SLOTS; s++) most = each_larger(most, weight[s]);
    UNROLLED
    for (int s = 0; s < SLOTS; s++) {
        const vec_mask keep = s > 0 ? weight[s] > cutoff * most : name[0] >= 0;
        left += where(keep, weight[s]);
        kept -= keep;
        name[s] = (name[s] & keep) | (INT32_MAX & ~keep);
    }
    const vec share = total / left;
    b->kept.vectors[v] = kept;
    UNROLLED
    for (int s = 0; s < SLOTS; s++) {
        vec_mask rank = {0};
        UNROLLED
        for (int t = 0; t < SLOTS; t++) rank -= name[s] > name[t];
        b->rank[s].vectors[v] = rank;
        b->weight[s].vectors[v] = share * weight[s];
    }
}

/* At most a batch of rows of the constant mode's prolongator. */
static void constant_rows(const spx_prolongation *job, int64_t first, int count, reach row,
                          spx_row_buffer *out)
{
    batch b;
    memset(&b, 0, sizeof b);
    for (int lane = 0; lane < count; lane++) {
        b.aggregate[0].one[lane] = job->label[first + lane];
        if (job->label[first + lane] >= 0 && job->damping > 0)
            list_links(job, *job->a, first + lane, row, lane, &b);
    }
    for (int v = 0; v < BATCH_VECTORS; v++)
        weigh_slots(job->damping > 0 ? (real)job->damping : 1, (real)job->cutoff, v, &b);
    int64_t end = out->count;
    for (int lane = 0; lane < count; lane++) {
        int32_t *col = out->col + end;
        scalar *value = (scalar *)out->value + end;
        for (int s = 0; s < SLOTS; s++) {
            col[b.rank[s].one[lane]] = (int32_t)b.aggregate[s].one[lane];
            value[b.rank[s].one[lane]] = b.weight[s].one[lane];
        }
        out->end[first + lane] = end += b.kept.one[lane];
    }
    out->count = end;
}

/* to += `count` entries times their rows of the modes, which are padded. */
ALWAYS_INLINE void add_modes(int count, const int32_t *col, const scalar *value, spx_modes modes,
                             scalar *to)
{
    const scalar *t = modes.value;
    for (int m = 0; m < MOST_MODES; m += VEC_SCALARS) {
        vec sum = vec_load(to + m);
        for (int c = 0; c < count; c++)
            sum = vec_add_product(sum, vec_load(t + (int64_t)col[c] * modes.count + m),
                                  vec_splat(value[c]));
        vec_store(sum, to + m);
    }
}

/* For any modes: a Jacobi step on the whole row. */
static inline void general_row(const spx_prolongation job, const sprax_csr a, int64_t i, reach row,
                               spx_row_buffer *out)
{
    const int k = job.tentative.count;
    const scalar *t = job.tentative.value, *value = a.value;
    const scalar step = -(real)job.damping * ((const scalar *)job.inverse_diagonal)[i];
    int64_t count = note(row, 0, job.label[i]);
    for (int64_t e = a.start[i], end = a.start[i + 1]; e < end && job.damping > 0; e++) {
        const int32_t *col = a.col + e, other = job.label[*col];
        if (other < 0) continue;
        scalar *to = row.sum + (int64_t)other * MOST_MODES;
        count = note(row, count, other);
        if (e + 2 < end && job.label[col[1]] == other && job.label[col[2]] == other) {
            add_modes(3, col, value + e, job.tentative, to);
            e += 2;
        } else {
            add_modes(1, col, value + e, job.tentative, to);
        }
    }
    const int64_t kept = count <= LONGEST_ROW ? count : 1;
    for (int64_t p = 0; p < count; p++) {
        scalar *sum = row.sum + (int64_t)row.list[p] * MOST_MODES;
        const int64_t place = out->count + (kept > 1 ? rank_of(row.list, count, p) * k : 0);
        for (int m = 0; p < kept && m < k; m++) {
            out->col[place + m] = row.list[p] * k + m;
            ((scalar *)out->value)[place + m] =
                (p == 0 ? t[i * k + m] : 0) + (kept == count ? times(step, sum[m]) : 0);
        }
        for (int m = 0; m < MOST_MODES; m++) sum[m] = 0;
        row.used[row.list[p]] = 0;
    }
    out->count += kept * k;
}

static void prolongator_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *buffer)
{
    const spx_prolongation job = *(const spx_prolongation *)data;
    const sprax_csr a = *job.a;
    reach row;
    row.list = spx_row_buffer_scratch(buffer, job.aggregates + 1, sizeof *row.list);
    row.used = spx_row_buffer_scratch(buffer, job.aggregates, sizeof *row.used);
    row.sum = spx_row_buffer_scratch(
        buffer, job.aggregates * (job.tentative.value ? MOST_MODES : 1), sizeof *row.sum);
    for (int64_t i = begin; i < end && buffer->status == SPRAX_OK && !job.tentative.value;
         i += BATCH)
        if (spx_row_buffer_reserve(buffer, (int64_t)BATCH * SLOTS))
            constant_rows(&job, i, (int)spx_min(BATCH, end - i), row, buffer);
    for (int64_t i = begin; i < end && buffer->status == SPRAX_OK && job.tentative.value; i++) {
        if (!spx_row_buffer_reserve(buffer,
                                    (a.start[i + 1] - a.start[i] + 1) * job.tentative.count))
            return;
        if (job.label[i] >= 0) general_row(job, a, i, row, buffer);
        buffer->end[i] = buffer->count;
    }
}
