#include "kernel/simd.h"
#include "kernel/tile_kernels.h"

enum { BATCH = 8, PREFETCH_BYTES = 256, CACHE_LINE = 64 };

typedef enum { ONES, CODES, VALUES, BY_SLOT } coding;

static void pack(const spx_indexed *columns, const int32_t *place, int64_t begin, int64_t end,
                 const void *input, void *output)
{
    const scalar *restrict x = input, *restrict value = columns->value;
    const int32_t *restrict index = columns->index;
    scalar *restrict packed = output;
    for (int64_t k = begin; k < end; k++)
        packed[place[k]] = value ? times(value[k], x[index[k]]) : x[index[k]];
}

ALWAYS_INLINE void add_entry(const spx_tile_entries *e, coding how, int64_t k,
                             const scalar *restrict x, scalar *restrict sums)
{
    const uint32_t word = e->word[k], slot = word & ((1U << SPX_TILE_ROW_BITS) - 1);
    scalar term = x[word >> SPX_TILE_ROW_BITS];
    if (how == CODES) term = times(((const scalar *)e->table)[e->code[k]], term);
    if (how == VALUES) term = times(((const scalar *)e->value)[k], term);
    if (how == BY_SLOT) term = times(((const scalar *)e->by_slot)[slot], term);
    sums[slot] += term;
}

ALWAYS_INLINE void add_tiles(const spx_tile_entries *e, coding how, const int64_t *start,
                             int64_t tiles, const scalar *x, scalar *sums)
{
    for (int64_t t = 0; t < tiles; t++) {
        const scalar *part_of_x = x + (t << SPX_TILE_COLUMN_BITS);
        int64_t k = start[t];
        for (const int64_t end = start[t + 1]; k + BATCH <= end; k += BATCH) {
            prefetch_ahead(e->word + k, PREFETCH_BYTES);
            for (size_t b = 0; how == VALUES && b < BATCH * sizeof(scalar); b += CACHE_LINE)
                prefetch_ahead((const scalar *)e->value + k, PREFETCH_BYTES + b);
            UNROLLED
            for (int u = 0; u < BATCH; u++) add_entry(e, how, k + u, part_of_x, sums);
        }
        for (; k < start[t + 1]; k++) add_entry(e, how, k, part_of_x, sums);
    }
}

static void add_panel(const spx_tile_entries *entries, const int64_t *start, int64_t tiles,
                      const void *x, void *sums)
{
    const spx_tile_entries e = *entries;
    if (e.code)
        add_tiles(&e, CODES, start, tiles, x, sums);
    else if (e.value)
        add_tiles(&e, VALUES, start, tiles, x, sums);
    else if (e.by_slot)
        add_tiles(&e, BY_SLOT, start, tiles, x, sums);
    else
        add_tiles(&e, ONES, start, tiles, x, sums);
}

static bool scale(int64_t n, const void *factors, void *output)
{
    const scalar *restrict factor = factors;
    scalar *restrict sums = output;
    bool is_finite = true;
    for (int64_t s = 0; s < n; s++) {
        is_finite &= isfinite(rough_magnitude(sums[s])) != 0;
        sums[s] = times(factor[s], sums[s]);
    }
    return is_finite;
}

static void unpack(int64_t n, const uint16_t *slot, const void *input, void *output)
{
    const scalar *restrict sums = input;
    scalar *restrict y = output;
    for (int64_t i = 0; i < n; i++) y[i] = sums[slot[i]];
}

static void add_diagonal(const spx_indexed *diagonal, const void *input, void *output)
{
    const scalar *restrict x = input, *restrict value = diagonal->value;
    const int32_t *restrict index = diagonal->index;
    scalar *restrict y = output;
    for (int64_t k = 0; k < diagonal->count; k++) y[index[k]] += times(value[k], x[index[k]]);
}

const spx_tile_kernels SPX_INSTANCE = {pack, add_panel, scale, unpack, add_diagonal};
