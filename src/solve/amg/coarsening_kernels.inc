#include "kernel/instance.h"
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

/* A neighbour's diagonal tempers its link by at most a factor of 2: a soft node must still follow a
 * stiff one, and a Dirichlet row's tiny diagonal must not outshine the other links. */
static inline real tempered(real link, float own, float other)
{
    return link * larger(own / 2, other < 2 * own ? other : 2 * own);
}

static inline void weigh_row(const sprax_csr a, int64_t i, scalar turn, const float *scale,
                             real threshold, uint8_t *restrict strength)
{
    const scalar *restrict value = a.value;
    const int64_t first = a.start[i], last = a.start[i + 1];
    const float own = scale ? scale[i] : 1, much_stiffer = own / 4;
    real most = 0, total = 0;
    for (int64_t k = first; k < last; k++) {
        const real link = real_part(times(turn, value[k]));
        total += larger(link, 0);
        most = larger(most, tempered(link, own, scale ? scale[a.col[k]] : 1));
    }
    const real unit = total > negligible && most > 0 ? 255 / most : 0, least = 255 * threshold;
    for (int64_t k = first; k < last; k++) {
        const float other = scale ? scale[a.col[k]] : 1;
        const real weight =
            larger(0, unit * tempered(real_part(times(turn, value[k])), own, other));
        const int byte = (int)weight & -(weight >= least);
        strength[k] = (uint8_t)(other < much_stiffer && byte ? SPX_ONE_WAY : byte);
    }
}

static void weigh_links(const sprax_csr *a, int64_t begin, int64_t end, const void *d,
                        const float *scale, double threshold, uint8_t *strength)
{
    for (int64_t i = begin; i < end && d; i++)
        weigh_row(*a, i, -((const scalar *)d)[i], scale, (real)threshold, strength);
    for (int64_t i = begin; i < end && !d; i++)
        weigh_row(*a, i, 1, NULL, (real)threshold, strength);
}

static void node_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const spx_node_view *view = data;
    const sprax_csr a = *view->a;
    const uint32_t size = (uint32_t)view->size;
    const scalar *value = a.value;
    float *sum = spx_row_buffer_scratch(out, a.cols / size, sizeof *sum);
    for (int64_t node = begin; node < end && out->status == SPRAX_OK; node++) {
        if (!spx_row_buffer_reserve(out, a.start[(node + 1) * size] - a.start[node * size] + 1))
            return;
        int32_t *list = out->col + out->count;
        int64_t count = 0;
        sum[node] = 1; /* so that it is never listed */
        for (int64_t i = node * size; i < (node + 1) * size; i++)
            for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
                const uint32_t other = (uint32_t)a.col[k] / size;
                const scalar scaled = value[k] * view->scale[i] * view->scale[a.col[k]];
                list[count] = (int32_t)other;
                count += sum[other] == 0;
                sum[other] += (float)squared_magnitude(scaled) + FLT_MIN;
            }
        for (int64_t k = 0; k < count; k++) {
            ((float *)out->value)[out->count + k] = sqrtf(sum[list[k]]);
            sum[list[k]] = 0;
        }
        sum[node] = 0;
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

/* For the constant mode: a Jacobi step on the matrix with its weak links moved to the diagonal, and
 * then the small weights shared among the others. Both keep the row's sum. */
static inline void constant_row(const spx_prolongation job, const sprax_csr a, int64_t i, reach row,
                                spx_row_buffer *out)
{
    const scalar *value = a.value, turn = -((const scalar *)job.inverse_diagonal)[i];
    const int32_t own = job.label[i];
    int32_t *col = out->col + out->count; /* the row's own room first lists its links abroad */
    scalar *weight = (scalar *)out->value + out->count;
    real *link = (real *)row.sum, *listed = (real *)weight, diagonal = 0, linked = 0, abroad = 0;
    int64_t count = note(row, 0, own), strong = 0, kept = 0;
    for (int64_t k = a.start[i], end = a.start[i + 1]; k < end; k++) {
        const int32_t other = job.label[a.col[k]]; /* with no aggregate, it is as good as fixed */
        const real entry = other >= 0 ? real_part(times(turn, value[k])) : 0;
        const int follow = (job.strength[k] != 0) & (other >= 0);
        diagonal -= entry;
        linked += entry * (real)follow;
        col[strong] = other;
        listed[strong] = entry;
        strong += follow & (other != own);
    }
    for (int64_t k = 0; k < strong; k++) {
        count = note(row, count, col[k]);
        link[col[k]] += listed[k];
        abroad += listed[k];
    }
    const real damping = linked > 0 ? (real)job.damping : 0;
    const real unit = damping > 0 ? damping / larger(diagonal + linked, linked) : 0;
    const real at_home = 1 - damping + unit * larger(0, linked - abroad);
    real most = at_home, left = 0, chosen[LONGEST_ROW + 1];
    for (int64_t p = 1; p < count; p++) most = larger(most, unit * link[row.list[p]]);
    const real least = count <= LONGEST_ROW ? (real)job.cutoff * most : (real)INFINITY;
    for (int64_t p = 0; p < count; p++) {
        const int32_t aggregate = row.list[p];
        chosen[kept] = p == 0 ? at_home : unit * link[aggregate];
        const int keep = (p == 0) | (chosen[kept] > least);
        left += chosen[kept] * (real)keep;
        row.list[kept] = aggregate;
        kept += keep;
        link[aggregate] = 0;
        row.used[aggregate] = 0;
    }
    const real share = (at_home + unit * abroad) / left;
    for (int64_t p = 0; p < kept; p++) {
        const int64_t place = rank_of(row.list, kept, p);
        col[place] = row.list[p];
        weight[place] = share * chosen[p];
    }
    out->count += kept;
}

/* For any modes: a Jacobi step on the whole row. */
static inline void general_row(const spx_prolongation job, const sprax_csr a, int64_t i, reach row,
                               spx_row_buffer *out)
{
    typedef real group
        __attribute__((vector_size(MOST_MODES * sizeof(real)), aligned(sizeof(real))));
    const int k = job.tentative.count;
    const scalar *t = job.tentative.value, *value = a.value;
    const scalar step = -(real)job.damping * ((const scalar *)job.inverse_diagonal)[i];
    int64_t count = note(row, 0, job.label[i]);
    for (int64_t e = a.start[i], end = a.start[i + 1]; e < end && job.damping > 0; e++) {
        const int32_t other = job.label[a.col[e]];
        if (other < 0) continue;
        scalar *to = row.sum + (int64_t)other * MOST_MODES;
        const scalar *from = t + (int64_t)a.col[e] * k; /* t is padded */
        count = note(row, count, other);
        for (int m = 0; SPX_COMPLEX && m < k; m++) to[m] += times(value[e], from[m]);
        if (!SPX_COMPLEX) *(group *)to += real_part(value[e]) * *(const group *)from;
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
    for (int64_t i = begin; i < end && buffer->status == SPRAX_OK; i++) {
        if (!spx_row_buffer_reserve(buffer,
                                    (a.start[i + 1] - a.start[i] + 1) * job.tentative.count))
            return;
        if (job.label[i] >= 0 && job.tentative.value)
            general_row(job, a, i, row, buffer);
        else if (job.label[i] >= 0)
            constant_row(job, a, i, row, buffer);
        buffer->end[i] = buffer->count;
    }
}

static void fill_noise(int64_t first, int64_t begin, int64_t end, const float *scale, void *x)
{
    for (int64_t i = begin; i < end; i++) {
        uint32_t hash = (uint32_t)(first + i) * 0x9e3779b1U; /* the multipliers of xxHash */
        hash = (hash ^ hash >> 15) * 0x85ebca77U;
        hash = (hash ^ hash >> 13) * 0xc2b2ae3dU;
        ((scalar *)x)[i] = scale[i] > 0 ? (real)((int32_t)hash * 0x1p-31 / scale[i]) : 0;
    }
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
