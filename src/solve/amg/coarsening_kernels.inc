#include "kernel/instance.h"
#include "solve/amg/coarsening_kernels.h"

/* A row whose other entries add up to less than this share of its diagonal is solved by the
 * smoother alone. */
static const real negligible = (real)0.1;

/* A prolongator's row reaches at most this many aggregates, so that a dense row stays one. */
enum { LONGEST_ROW = 48, MOST_MODES = 8 };

static inline real larger(real a, real b)
{
    return a > b ? a : b;
}

static inline real size_of(scalar a)
{
    return SPX_COMPLEX ? (real)sqrt((double)real_part(a) * real_part(a) +
                                    (double)imaginary_part(a) * imaginary_part(a))
                       : magnitude(a);
}

static double invert_diagonal(const sprax_csr *a, int64_t begin, int64_t end, bool summed, void *d_,
                              float *scale)
{
    const scalar *value = a->value;
    scalar *d = d_;
    real bound = 0;
    for (int64_t i = begin; i < end; i++) {
        const int64_t first = a->start[i], last = a->start[i + 1];
        int64_t left = 0;
        real total = 0;
        for (int64_t k = first; k < last; k++) {
            left += a->col[k] < i;
            total += size_of(value[k]);
        }
        const scalar diagonal =
            first + left < last && a->col[first + left] == i ? value[first + left] : 0;
        const real size = size_of(diagonal), inverse = 1 / (summed ? total : size);
        const bool usable = size > REAL_EPSILON * total && isfinite(inverse);
        d[i] = usable ? conjugate(diagonal) / size * inverse : 0;
        scale[i] = usable ? (float)(1 / REAL_FUNCTION(sqrt)(size)) : 0;
        if (usable) bound = larger(bound, total * inverse);
    }
    return bound;
}

static inline void weigh_row(const sprax_csr a, int64_t i, scalar turn, const float *scale,
                             real threshold, uint8_t *restrict strength)
{
    const scalar *restrict value = a.value;
    const int64_t first = a.start[i], last = a.start[i + 1];
    real most = 0, total = 0;
    for (int64_t k = first; k < last; k++) {
        const real link = real_part(times(turn, value[k]));
        total += larger(link, 0);
        most = larger(most, scale ? link * scale[a.col[k]] : link);
    }
    const real unit = total > negligible && most > 0 ? 255 / most : 0, least = 255 * threshold;
    for (int64_t k = first; k < last; k++) {
        const real link = real_part(times(turn, value[k]));
        const real weight = larger(0, unit * (scale ? link * scale[a.col[k]] : link));
        strength[k] = (uint8_t)((int)weight & -(weight >= least));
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

/* The aggregates that one row reaches. `place` is 1 + an aggregate's position there, or 0. */
typedef struct {
    int count;
    int32_t aggregate[LONGEST_ROW + 1];
    uint16_t *place;
} reach;

/* Past the longest row, all go to a spare position. */
static inline int position_of(int32_t aggregate, reach *row)
{
    const int known = row->place[aggregate], fresh = (known == 0) & (row->count < LONGEST_ROW);
    const int position = known ? known - 1 : row->count;
    row->aggregate[row->count] = aggregate;
    row->place[aggregate] = (uint16_t)(known | (-fresh & (position + 1)));
    row->count += fresh;
    return position;
}

/* Appends the positions whose `keep` is set, or all for NULL, by rising aggregate. */
static inline void append_row(reach *row, int modes, const scalar *weight, const bool *keep,
                              spx_row_buffer *out)
{
    int kept = 0;
    for (int p = 0; p < row->count; p++) {
        row->place[row->aggregate[p]] = 0;
        if (keep && !keep[p]) row->aggregate[p] = INT32_MAX;
    }
    for (int p = 0; p < row->count; p++) {
        int rank = 0;
        for (int q = 0; q < row->count; q++) rank += row->aggregate[q] < row->aggregate[p];
        kept += row->aggregate[p] != INT32_MAX;
        for (int m = 0; m < modes; m++) { /* the dropped ones land just past the end */
            out->col[out->count + (int64_t)rank * modes + m] =
                (int32_t)((uint32_t)row->aggregate[p] * (uint32_t)modes + (uint32_t)m);
            ((scalar *)out->value)[out->count + (int64_t)rank * modes + m] = weight[p * modes + m];
        }
    }
    out->count += (int64_t)kept * modes;
}

/* For the constant mode: a Jacobi step on the matrix with its weak links moved to the diagonal, and
 * then the small weights shared among the others. Both keep the row's sum. */
static inline void constant_row(const spx_prolongation *job, int64_t i, reach *row,
                                spx_row_buffer *out)
{
    const sprax_csr a = *job->a;
    const scalar *value = a.value, turn = -((const scalar *)job->inverse_diagonal)[i];
    const int32_t *label = job->aggregates->label;
    real link[LONGEST_ROW + 1], diagonal = 0, linked = 0;
    scalar weight[LONGEST_ROW];
    bool keep[LONGEST_ROW];
    position_of(label[i], row);
    link[0] = link[1] = 0;
    for (int64_t k = a.start[i]; k < a.start[i + 1]; k++) {
        const int32_t other = label[a.col[k]];
        if (other < 0) continue; /* as good as fixed */
        const real entry = real_part(times(turn, value[k])), strong = job->strength[k] ? entry : 0;
        link[row->count] = 0;
        link[position_of(job->strength[k] ? other : label[i], row)] += strong;
        linked += strong;
        diagonal += strong - entry;
    }
    const real step = linked > 0 ? (real)job->damping / larger(diagonal, linked) : 0;
    real most = 0, total = 0, kept = 0;
    for (int p = 0; p < row->count; p++) {
        link[p] = step * link[p] + (p == 0 ? 1 - (linked > 0 ? (real)job->damping : 0) : 0);
        most = larger(most, link[p]);
        total += link[p];
    }
    for (int p = 0; p < row->count; p++) {
        keep[p] = p == 0 || link[p] > (real)job->cutoff * most;
        kept += keep[p] ? link[p] : 0;
    }
    for (int p = 0; p < row->count; p++) weight[p] = link[p] * (total / kept);
    append_row(row, 1, weight, keep, out);
}

/* For any modes: a Jacobi step on the whole row. */
static inline void general_row(const spx_prolongation *job, int64_t i, reach *row,
                               spx_row_buffer *out)
{
    const sprax_csr a = *job->a;
    const int k = job->tentative.count;
    const uint32_t size = (uint32_t)job->aggregates->size;
    const scalar *t = job->tentative.value, *value = a.value;
    const scalar step = -(real)job->damping * ((const scalar *)job->inverse_diagonal)[i];
    const int32_t *label = job->aggregates->label;
    scalar sum[LONGEST_ROW + 1][MOST_MODES] = {0}, weight[LONGEST_ROW * MOST_MODES];
    position_of(label[i / size], row);
    for (int64_t e = a.start[i]; e < a.start[i + 1] && job->damping > 0; e++) {
        const int32_t other = label[(uint32_t)a.col[e] / size];
        if (other < 0) continue;
        scalar *restrict to = sum[position_of(other, row)];
        const scalar *restrict from = t + (int64_t)a.col[e] * k, entry = value[e];
        for (int m = 0; m < MOST_MODES; m++) to[m] += times(entry, from[m]); /* t is padded */
    }
    const bool complete = row->count < LONGEST_ROW;
    for (int p = 0; p < row->count; p++)
        for (int m = 0; m < k; m++)
            weight[p * k + m] =
                (p == 0 ? t[i * k + m] : 0) + (complete ? times(step, sum[p][m]) : 0);
    append_row(row, k, weight, NULL, out);
}

static void prolongator_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const spx_prolongation *job = data;
    const spx_aggregates *aggregates = job->aggregates;
    reach row = {.place = spx_row_buffer_scratch(out, aggregates->count, sizeof *row.place)};
    for (int64_t i = begin; i < end && out->status == SPRAX_OK; i++) {
        if (!spx_row_buffer_reserve(out, (LONGEST_ROW + 1) * (int64_t)job->tentative.count)) return;
        row.count = 0;
        if (!job->tentative.value && aggregates->label[i] >= 0)
            constant_row(job, i, &row, out);
        else if (job->tentative.value && aggregates->label[i / aggregates->size] >= 0)
            general_row(job, i, &row, out);
        out->end[i] = out->count;
    }
}

static void fill_noise(int64_t begin, int64_t end, const float *scale, void *x)
{
    for (int64_t i = begin; i < end; i++) {
        uint32_t hash = (uint32_t)i * 0x9e3779b1U; /* the multipliers of xxHash */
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
    .prolongator_rows = prolongator_rows,
    .fill_noise = fill_noise,
};
