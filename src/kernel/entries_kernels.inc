#include "kernel/entries_kernels.h"
#include "kernel/instance.h"
#include "kernel/sort.h"

#include <string.h>

static void deal(const sprax_csr *a, int64_t begin, int64_t end, bool conjugated, int shift,
                 int64_t *next, uint16_t *low, const sprax_csr *b)
{
    const int32_t *from_col = a->col;
    const scalar *from = a->value;
    int32_t *to_col = b->col;
    scalar *to = b->value;
    for (int64_t i = begin; i < end; i++)
        for (int64_t k = a->start[i], last = a->start[i + 1]; k < last; k++) {
            const int32_t j = from_col[k];
            const int64_t place = next[j >> shift]++;
            to_col[place] = (int32_t)i;
            to[place] = conjugated ? conjugate(from[k]) : from[k];
            if (low) low[place] = (uint16_t)(j & ((1 << shift) - 1));
        }
}

static void deal_band(int64_t count, const uint16_t *low, const int32_t *col, const void *value,
                      int64_t *next, const sprax_csr *b)
{
    const scalar *from = value;
    int32_t *to_col = b->col;
    scalar *to = b->value;
    for (int64_t k = 0; k < count; k++) {
        const int64_t place = next[low[k]]++;
        to_col[place] = col[k];
        to[place] = from[k];
    }
}

/* Rows that are taken in another order miss the cache: ask for them early. */
static void prefetch_rows(const sprax_csr *a, const int32_t *source, int64_t i, int64_t end)
{
    enum { AHEAD = 6, LINE = 64, MOST_LINES = 8 };
    if (i + 2 * (int64_t)AHEAD >= end) return;
    __builtin_prefetch(&a->start[source[i + 2 * (int64_t)AHEAD]]);
    const int64_t first = a->start[source[i + AHEAD]], step = LINE / sizeof(scalar);
    const int64_t last = spx_min(a->start[source[i + AHEAD] + 1], first + MOST_LINES * step);
    for (int64_t k = first; k < last; k += step) {
        __builtin_prefetch(&a->col[k]);
        __builtin_prefetch((const scalar *)a->value + k);
    }
}

static int64_t sort_rows(const sprax_csr *a, const int32_t *source, const int32_t *new_col,
                         int64_t begin, int64_t end, uint64_t *keys, void *values,
                         const sprax_csr *b)
{
    int64_t merged = 0;
    for (int64_t i = begin; i < end; i++) {
        if (source) prefetch_rows(a, source, i, end);
        const int64_t first = a->start[source ? source[i] : i];
        const int64_t length = b->start[i + 1] - b->start[i];
        const scalar *from = (const scalar *)a->value + first;
        int32_t *col = b->col + b->start[i];
        scalar *to = (scalar *)b->value + b->start[i];

        const bool moved = spx_sort_columns(length, a->col + first, new_col, keys);
        if (moved && from == to) from = memcpy(values, from, (size_t)length * sizeof *from);
        int64_t kept = 0;
        for (int64_t k = 0; k < length; k++) {
            const int32_t j = spx_key_column(keys[k]);
            const scalar value = from[spx_key_place(keys[k])];
            if (kept > 0 && col[kept - 1] == j) {
                to[kept - 1] += value;
            } else {
                col[kept] = j;
                to[kept++] = value;
            }
        }
        merged += length - kept;
        while (kept < length) col[kept++] = -1;
    }
    return merged;
}

const spx_entries_kernels SPX_INSTANCE = {
    .deal = deal, .deal_band = deal_band, .sort_rows = sort_rows};
