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

/* A row being counted, where `col` is NULL, or filled. */
typedef struct {
    int32_t index, length, *seen, *col;
    scalar *value;
} row;

/* While counting, seen[c] is the last row that had column c. While filling it is c's position,
 * which is believed only if the row has c there. */
static inline void add(row *r, int32_t c, scalar value)
{
    if (!r->col) {
        r->length += !r->seen || r->seen[c] != r->index;
        if (r->seen) r->seen[c] = r->index;
    } else if (r->seen && r->seen[c] >= 0 && r->seen[c] < r->length && r->col[r->seen[c]] == c) {
        r->value[r->seen[c]] += value;
    } else {
        if (r->seen) r->seen[c] = r->length;
        r->col[r->length] = c;
        r->value[r->length++] = value;
    }
}

static void add_multiple(row *r, scalar factor, const sprax_csr *b, int64_t i)
{
    for (int64_t e = b->start[i]; factor != 0 && e < b->start[i + 1]; e++)
        add(r, b->col[e], times(factor, ((const scalar *)b->value)[e]));
}

static void gather_row(const spx_split *split, const spx_block *b, row *r)
{
    const sprax_csr *k = split->k;
    const scalar *value = k->value, *weight = b->weight;
    const int64_t i = split->order[b->rows.first + r->index];
    if (b->through) add(r, r->index, 0);
    for (int64_t e = k->start[i]; e < k->start[i + 1]; e++) {
        const int32_t p = split->place[k->col[e]];
        if (spx_range_holds(b->cols, p))
            add(r, (int32_t)(p - b->cols.first),
                (real)b->scale * (weight && !b->through ? times(value[e], weight[p]) : value[e]));
        else if (b->through && spx_range_holds(b->via, p))
            add_multiple(r, times(value[e], weight[p]), b->through, p - b->via.first);
    }
    if (b->through && r->col) r->value[0] *= (real)(1 + b->boost);
}

static void block(const spx_split *split, const spx_block *b, int64_t begin, int64_t end,
                  int32_t *seen, const sprax_csr *out)
{
    for (int64_t i = begin; i < end; i++) {
        row r = {.index = (int32_t)i, .seen = seen};
        if (out->col) {
            r.col = out->col + out->start[i];
            r.value = (scalar *)out->value + out->start[i];
        }
        gather_row(split, b, &r);
        if (!out->col) out->start[i + 1] = r.length;
    }
}

const spx_saddle_kernels SPX_INSTANCE = {diagonal, classify, is_skew, invert, round_trips, block};
