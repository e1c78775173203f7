#define SPX_MOST_LANES 8
#include "base/hash.h"

#include "kernel/simd.h"
#include "solve/amg/coarsening_kernels.h"

/* A row whose other entries add up to less than this share of its diagonal is solved by the
 * smoother alone. */
static const real negligible = (real)0.1;

/* A wave equation's row sums to about -(k h)^2 / 6 times its diagonal. Past this, a level that is
 * coarser still has fewer than six points a wavelength. */
static const real wavy = (real)0.04;

/* A prolongator's row reaches at most this many aggregates, so that a dense row stays one. */
enum { LONGEST_ROW = 48, MOST_MODES = 8 };

static inline real size_of(scalar a)
{
    return SPX_COMPLEX ? (real)sqrt((double)real_part(a) * real_part(a) +
                                    (double)imaginary_part(a) * imaginary_part(a))
                       : magnitude(a);
}

static spx_diagonal_facts invert_diagonal(const sprax_csr *a, int64_t begin, int64_t end,
                                          bool summed, void *d_, float *scale)
{
    const scalar *value = a->value;
    scalar *d = d_;
    real bound = 0;
    int64_t oscillating = 0;
    for (int64_t i = begin; i < end; i++) {
        const int64_t first = a->start[i], last = a->start[i + 1];
        int64_t left = 0;
        real total = 0;
        scalar sum = 0;
        for (int64_t k = first; k < last; k++) {
            left += a->col[k] < i;
            sum += value[k];
            total += size_of(value[k]);
        }
        const scalar diagonal =
            first + left < last && a->col[first + left] == i ? value[first + left] : 0;
        const real size = size_of(diagonal), inverse = 1 / (summed ? total : size);
        const bool usable = size > REAL_EPSILON * total && isfinite(inverse);
        d[i] = usable ? conjugate(diagonal) / size * inverse : 0;
        scale[i] = usable ? (float)(1 / REAL_FUNCTION(sqrt)(size)) : 0;
        if (usable) bound = larger(bound, total * inverse);
        oscillating += real_part(times(conjugate(diagonal), sum)) < -wavy * size * size;
    }
    return (spx_diagonal_facts){bound, oscillating};
}

/* Here a vector's lanes are reals, also where scalars are complex. */
#define LANE_NUMBER(l) (l)
static const vec_mask lane_number = {EACH_LANE(LANE_NUMBER)};

ALWAYS_INLINE vec where(vec_mask holds, vec v)
{
    return (vec)((vec_mask)v & holds);
}

ALWAYS_INLINE vec all(real a)
{
    return a - (vec){0};
}

ALWAYS_INLINE vec either(vec_mask holds, vec a, vec b)
{
    return (vec)(((vec_mask)a & holds) | ((vec_mask)b & ~holds));
}

ALWAYS_INLINE vec each_larger(vec a, vec b)
{
    return either(a > b, a, b);
}

ALWAYS_INLINE real largest_lane(vec v)
{
    if (VEC_LANES > 4) v = each_larger(v, VEC_PERMUTE(v, ACROSS_4));
    if (VEC_LANES > 2) v = each_larger(v, VEC_PERMUTE(v, ACROSS_2));
    return larger(v[0], v[1]);
}

ALWAYS_INLINE real sum_of_lanes(vec v)
{
    const scalar sum = vec_sum(v);
    return real_part(sum) + (SPX_COMPLEX ? imaginary_part(sum) : -(real)0);
}

typedef uint8_t bytes __attribute__((vector_size(VEC_LANES)));

/* By way of halves, or GCC would take the lanes one by one. */
ALWAYS_INLINE bytes low_bytes(vec_mask v)
{
    typedef uint16_t halves __attribute__((vector_size(2 * VEC_LANES)));
    return __builtin_convertvector(__builtin_convertvector(v, halves), bytes);
}

/* Some neighbouring entries of a row. */
typedef struct {
    vec link;     /* negative for an entry with the diagonal's sign; 0 for the diagonal itself */
    vec tempered; /* likewise */
    vec_mask much_stiffer;
} links;

/* A neighbour's diagonal tempers its link by at most a factor of 2: a soft node must still follow a
 * stiff one, and a Dirichlet row's tiny diagonal must not outshine the other links. */
ALWAYS_INLINE links links_at(const int32_t *col, const scalar *value, int64_t count, int64_t i,
                             scalar turn, const float *scale)
{
#define COLUMN(l) col[l]
#define LINK(l) real_part(times(turn, value[l]))
#define SCALE(l) scale[col[l]]
    const vec_mask linked =
        (lane_number < (int32_t)count) & ((vec_mask){EACH_LANE(COLUMN)} != (int32_t)i);
    const vec link =
        where(linked, SPX_COMPLEX ? (vec){EACH_LANE(LINK)} : real_part(turn) * vec_load(value));
    if (!scale) return (links){link, link, {0}};
    const vec other = {EACH_LANE(SCALE)}, own = all(scale[i]);
    return (links){link, link * each_larger(own / 2, -each_larger(-other, -2 * own)),
                   other < own / 4};
}

/* The same for entries from k on, reading nothing past the matrix's last. */
ALWAYS_INLINE links load_links(const sprax_csr a, int64_t k, int64_t i, scalar turn,
                               const float *scale)
{
    const int64_t count = spx_min(a.start[i + 1] - k, VEC_LANES);
    const scalar *value = (const scalar *)a.value + k;
    if (k + VEC_LANES <= a.start[a.rows]) return links_at(a.col + k, value, count, i, turn, scale);
    int32_t last_cols[VEC_LANES] = {0};
    scalar last_values[VEC_LANES] = {0};
    memcpy(last_cols, a.col + k, (size_t)count * sizeof *last_cols);
    memcpy(last_values, value, (size_t)count * sizeof *last_values);
    return links_at(last_cols, last_values, count, i, turn, scale);
}

/* Stretched elements have links across the stiff direction that mean nothing, since entries of the
 * other sign cancel them. So a strong link must also outweigh those, up to a little over half the
 * strongest. It may write anything between the row's end and `limit`. */
ALWAYS_INLINE void weigh_row(const sprax_csr a, int64_t i, scalar turn, const float *scale,
                             real threshold, int64_t limit, uint8_t *restrict strength)
{

    enum { KEPT = 16 };
    const int64_t first = a.start[i], end = a.start[i + 1];
    links kept[KEPT];
    vec most = {0}, against = {0}, total = {0};
    for (uint64_t k = first, v = 0; (int64_t)k < end; k += VEC_LANES, v++) {
        const links some = kept[v % KEPT] = load_links(a, k, i, turn, scale);
        total += where(some.link > 0, some.link);
        most = each_larger(most, some.tempered);
        against = each_larger(against, -some.tempered);
    }
    const real strongest = largest_lane(most);
    const real unit = sum_of_lanes(total) > negligible && strongest > 0 ? 255 / strongest : 0;
    const real cancelled = (real)1.1 * unit * largest_lane(against), cap = 140;
    const real least = larger(255 * threshold, cancelled < cap ? cancelled : cap);
    for (int64_t k = first, v = 0; k < end; k += VEC_LANES, v++) {
        const links some =
            end - first <= KEPT * VEC_LANES ? kept[v] : load_links(a, k, i, turn, scale);
        const vec weight = unit * some.tempered;
        const vec_mask whole = __builtin_convertvector(where(weight >= least, weight), vec_mask);
        const vec_mask one_way = some.much_stiffer & (whole > 0);
        const bytes packed = low_bytes((whole & ~one_way) | (SPX_ONE_WAY & one_way));
        if (k + VEC_LANES <= limit)
            memcpy(strength + k, &packed, sizeof packed);
        else
            for (int l = 0; l < limit - k; l++) strength[k + l] = packed[l];
    }
}

static void weigh_links(const sprax_csr *matrix, int64_t begin, int64_t end, const void *d,
                        const float *scale, double threshold, uint8_t *strength)
{
    const sprax_csr a = *matrix;

    for (int64_t i = begin; i < end; i++)
        weigh_row(a, i, d ? -((const scalar *)d)[i] : 1, d ? scale : NULL, (real)threshold,
                  a.start[end], strength);
}

typedef struct {
    float squares; /* of the scaled entries; not 0 once the block is listed */
    float pull;    /* minus its trace, with each row over its diagonal */
} block_sums;

/* Lists the nodes that `rows` twin rows from i on reach, and adds to the sums of their blocks. */
ALWAYS_INLINE int64_t add_to_blocks(const spx_node_view view, const sprax_csr a, int64_t i,
                                    int rows, int32_t *list, int64_t count, block_sums *sums)
{
    const scalar *value = a.value, *d = view.inverse_diagonal;
    const int64_t first = a.start[i], end = a.start[i + 1], component = i % view.size;
    for (int64_t k = first; k < end; k++) {
        const uint32_t other = (uint32_t)a.col[k] / (uint32_t)view.size;
        const int64_t on_trace = a.col[k] - (int64_t)other * view.size - component;
        real squares = FLT_MIN, pull = 0;
        for (int c = 0; c < rows; c++) {
            const scalar entry = value[k + c * (end - first)];
            squares += squared_magnitude(entry * view.scale[i + c] * view.scale[a.col[k]]);
            if (c == on_trace) pull = -real_part(times(d[i + c], entry));
        }
        list[count] = (int32_t)other;
        count += sums[other].squares == 0;
        sums[other].squares += (float)squares;
        sums[other].pull += (float)pull;
    }
    return count;
}

static void node_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const spx_node_view *view = data;
    const sprax_csr a = *view->a;
    const int size = view->size;
    block_sums *sums = spx_row_buffer_scratch(out, a.cols / size, sizeof *sums);
    for (int64_t node = begin; node < end && out->status == SPRAX_OK; node++) {
        if (!spx_row_buffer_reserve(out, a.start[(node + 1) * size] - a.start[node * size] + 1))
            return;
        int32_t *list = out->col + out->count;
        int64_t count = 0;
        sums[node].squares = 1; /* so that it is never listed */
        for (int64_t i = node * size, end_row = i + size, rows; i < end_row; i += rows) {
            rows = i + 3 <= end_row && spx_rows_are_twins(&a, i, 3) ? 3 : 1;
            count = rows == 3 ? add_to_blocks(*view, a, i, 3, list, count, sums)
                              : add_to_blocks(*view, a, i, 1, list, count, sums);
        }
        for (int64_t k = 0; k < count; k++) {
            const block_sums block = sums[list[k]];
            ((float *)out->value)[out->count + k] =
                (view->signs && block.pull < 0 ? -1.0F : 1.0F) * sqrtf(block.squares);
            sums[list[k]] = (block_sums){0, 0};
        }
        sums[node] = (block_sums){0, 0};
        out->end[node] = out->count += count;
    }
}

/* The sum of conj(mode u) mode v over an aggregate. */
static double _Complex overlap(const int32_t *member, int64_t count, int size, spx_modes modes,
                               int u, int v)
{
    double re = 0, im = 0;
    for (int64_t m = 0; m < count; m++)
        for (int c = 0; c < size; c++) {
            const scalar *row =
                (scalar *)modes.value + ((int64_t)member[m] * size + c) * modes.count;
            const scalar term = times(conjugate(row[u]), row[v]);
            re += real_part(term);
            im += imaginary_part(term);
        }
    return __builtin_complex(re, im);
}

/* Mode v becomes `keep` times itself, less `along` times mode u. */
static void mix(const int32_t *member, int64_t count, int size, spx_modes modes, int u,
                scalar along, int v, real keep)
{
    for (int64_t m = 0; m < count; m++)
        for (int c = 0; c < size; c++) {
            scalar *row = (scalar *)modes.value + ((int64_t)member[m] * size + c) * modes.count;
            row[v] = keep * row[v] - times(along, row[u]);
        }
}

/* Modified Gram-Schmidt. */
static void factor_modes(const int32_t *member, int64_t count, int size, spx_modes modes,
                         void *coarse)
{
    const int k = modes.count;
    scalar *r = coarse;
    for (int v = 0; v < k; v++) {
        const double before = sqrt(creal(overlap(member, count, size, modes, v, v)));
        for (int u = 0; u < k; u++) {
            r[u * k + v] = u < v ? (scalar)overlap(member, count, size, modes, u, v) : 0;
            if (u < v) mix(member, count, size, modes, u, r[u * k + v], v, 1);
        }
        const double left = sqrt(creal(overlap(member, count, size, modes, v, v)));
        const bool independent = left > 100 * REAL_EPSILON * before;
        r[v * k + v] = independent ? (real)left : 0;
        mix(member, count, size, modes, v, 0, v, independent ? (real)(1 / left) : 0);
    }
}

static void divide_modes(int64_t begin, int64_t end, const int32_t *label, const void *coarse,
                         spx_modes modes)
{
    const int k = modes.count;
    for (int64_t i = begin; i < end; i++) {
        if (label[i] < 0) continue;
        const scalar *r = (const scalar *)coarse + (int64_t)label[i] * k * k;
        scalar *row = (scalar *)modes.value + i * k;
        for (int v = 0; v < k; v++) {
            const real length = real_part(r[v * k + v]);
            scalar left = row[v];
            for (int u = 0; u < v; u++) left -= times(row[u], r[u * k + v]);
            row[v] = length > 0 ? left / length : 0;
        }
    }
}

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

static void fill_noise(int64_t first, int64_t begin, int64_t end, const float *scale, void *x)
{
    for (int64_t i = begin; i < end; i++)
        ((scalar *)x)[i] =
            scale[i] > 0 ? (real)(2 * spx_random_fraction(0, first + i) - 1) / scale[i] : 0;
}

const spx_coarsening_kernels SPX_INSTANCE = {
    .invert_diagonal = invert_diagonal,
    .weigh_links = weigh_links,
    .node_rows = node_rows,
    .factor_modes = factor_modes,
    .divide_modes = divide_modes,
    .prolongator_rows = prolongator_rows,
    .fill_noise = fill_noise,
};
