#include "format/csr.h"
#include "kernel/instance.h"
#include "solve/schur/saddle_kernels.h"

static scalar entry_at(const sprax_csr *k, int64_t i, int64_t j)
{
    const int64_t entry = spx_csr_find(k, i, (int32_t)j);
    return entry < 0 ? 0 : ((const scalar *)k->value)[entry];
}

static void diagonal(const sprax_csr *k, int64_t begin, int64_t end, void *d)
{
    for (int64_t i = begin; i < end; i++) ((scalar *)d)[i] = entry_at(k, i, i);
}

/* A diagonal is negligible where eliminating one neighbour would add this many times as much. */
static const real negligible = 1e4F;

static uint8_t row_flags(const sprax_csr *k, const scalar *d, int64_t i)
{
    const scalar *value = k->value;
    const real own = rough_magnitude(d[i]);
    uint8_t flags = SPX_ROW_ALONE;
    for (int64_t e = k->start[i]; e < k->start[i + 1]; e++) {
        const real size = rough_magnitude(value[e]);
        if (size == 0 || k->col[e] == i) continue;
        flags = 0;
        if (own == 0) break;
        if (size <= own) continue;
        const real other = rough_magnitude(d[k->col[e]]);
        if (other > own &&
            size / other * rough_magnitude(entry_at(k, k->col[e], i)) > negligible * own)
            return 0;
    }
    if (own == 0) return flags;
    return flags | (real_part(d[i]) < 0 ? SPX_ROW_NEGATIVE : SPX_ROW_POSITIVE);
}

static void classify(const sprax_csr *k, const void *d, int64_t begin, int64_t end, uint8_t *flags)
{
    for (int64_t i = begin; i < end; i++) flags[i] = row_flags(k, d, i);
}

static bool is_skew(const sprax_csr *k, int64_t i, int64_t entry)
{
    const scalar value = ((const scalar *)k->value)[entry];
    const real size = rough_magnitude(value), noise = 100 * (real)fmax(REAL_EPSILON, 1e-12);
    const int64_t j = k->col[entry];
    if (j == i || rough_magnitude(value + conjugate(entry_at(k, j, i))) >= noise * size)
        return false;
    return size / rough_magnitude(entry_at(k, i, i)) * (size / rough_magnitude(entry_at(k, j, j))) >
           noise;
}

static void invert(int64_t n, double factor, const void *x, void *y)
{
    for (int64_t i = 0; i < n; i++) {
        const scalar inverse = (real)factor / ((const scalar *)x)[i];
        ((scalar *)y)[i] = isfinite(rough_magnitude(inverse)) ? inverse : 0;
    }
}

static void round_trips(const spx_split *split, spx_range via, const void *weights, int64_t begin,
                        int64_t end, void *sums)
{
    const sprax_csr *k = split->k;
    const scalar *value = k->value, *weight = weights;
    for (int64_t r = begin; r < end; r++) {
        const int64_t i = split->order[r];
        scalar sum = 0;
        for (int64_t e = k->start[i]; e < k->start[i + 1]; e++) {
            const int32_t p = split->place[k->col[e]];
            if (spx_range_holds(via, p))
                sum += times(times(value[e], weight[p]), entry_at(k, k->col[e], i));
        }
        ((scalar *)sums)[r] = sum;
    }
}

/* Adds to the row that begins at `first`. seen[c] is where column c was last put in its row, which
 * is believed only if this row has c there. Without `seen`, no column comes twice. */
static inline void add(spx_row_buffer *out, int64_t first, int32_t *seen, int32_t c, scalar value)
{
    scalar *values = out->value;
    if (seen && first + seen[c] < out->count && out->col[first + seen[c]] == c) {
        values[first + seen[c]] += value;
        return;
    }
    if (seen) seen[c] = (int32_t)(out->count - first);
    out->col[out->count] = c;
    values[out->count++] = value;
}

static void block_row(const spx_split *split, const spx_block *b, int32_t row, int32_t *seen,
                      spx_row_buffer *out)
{
    const sprax_csr *k = split->k, *through = b->through;
    const scalar *value = k->value, *weight = b->weight;
    const int64_t i = split->order[b->rows.first + row], end = k->start[i + 1], first = out->count;
    if (!spx_row_buffer_reserve(out, end - k->start[i] + 1)) return;
    if (through) add(out, first, seen, row, 0);
    for (int64_t e = k->start[i]; e < end; e++) {
        const int32_t p = split->place[k->col[e]];
        if (spx_range_holds(b->cols, p)) {
            add(out, first, seen, (int32_t)(p - b->cols.first),
                (real)b->scale * (weight && !through ? times(value[e], weight[p]) : value[e]));
        } else if (through && spx_range_holds(b->via, p)) {
            const scalar factor = times(value[e], weight[p]);
            const int64_t *via = through->start + (p - b->via.first);
            if (!spx_row_buffer_reserve(out, via[1] - via[0] + end - e)) return;
            for (int64_t t = via[0]; factor != 0 && t < via[1]; t++)
                add(out, first, seen, through->col[t],
                    times(factor, ((const scalar *)through->value)[t]));
        }
    }
    if (through) ((scalar *)out->value)[first] *= (real)(1 + b->boost);
}

static void block_rows(const void *data, int64_t begin, int64_t end, spx_row_buffer *out)
{
    const spx_split_block_job *job = data;
    const spx_block *b = job->block;
    int32_t *seen = b->through ? spx_row_buffer_scratch(out, b->cols.count, sizeof *seen) : NULL;
    for (int64_t i = begin; i < end && out->status == SPRAX_OK; i++) {
        block_row(job->split, b, (int32_t)i, seen, out);
        out->end[i] = out->count;
    }
}

const spx_saddle_kernels SPX_INSTANCE = {diagonal, classify,    is_skew,
                                         invert,   round_trips, block_rows};
