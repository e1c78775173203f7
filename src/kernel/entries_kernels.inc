#include "kernel/csr_kernels.h"
#include "kernel/entries_kernels.h"
#include "kernel/simd.h"
#include "kernel/sort.h"

#include <string.h>

static void deal(const sprax_csr *a, int64_t begin, int64_t end, bool conjugated, int shift,
                 int64_t *next, uint16_t *low, const sprax_csr *b)
{
    enum { AHEAD = 32 }; /* entries, by which their places are fetched early */
    const int32_t *from_col = a->col;
    const scalar *from = a->value;
    int32_t *to_col = b->col;
    scalar *to = b->value;
    const int64_t final = a->start[end] - 1;
    for (int64_t i = begin; i < end; i++)
        for (int64_t k = a->start[i], last = a->start[i + 1]; k < last; k++) {
            const int64_t later = next[from_col[spx_min(k + AHEAD, final)] >> shift];
            __builtin_prefetch(to_col + later, 1);
            __builtin_prefetch(to + later, 1);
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
ALWAYS_INLINE void prefetch_rows(const sprax_csr *a, const int32_t *source, int64_t i, int64_t end)
{
    enum { AHEAD = 8, MOST_FETCHED = 64 };
    if (i + 2 * (int64_t)AHEAD >= end) return;
    __builtin_prefetch(&a->start[source[i + 2 * (int64_t)AHEAD]]);
    const int64_t first = a->start[source[i + AHEAD]];
    const int64_t last = spx_min(a->start[source[i + AHEAD] + 1], first + MOST_FETCHED);
    spx_fetch_entries(a, sizeof(scalar), first, last);
    __builtin_prefetch(&a->col[last]);
    __builtin_prefetch((const scalar *)a->value + last);
}

/* A row on its way. The two ways to sort it return how many entries are left. */
typedef struct {
    int64_t length;
    const int32_t *from_col, *new_col;
    const scalar *from;
    int32_t *to_col;
    scalar *to;
} moving_row;

static int64_t sort_short_row(moving_row r, spx_short_row *column)
{
    const int n = (int)r.length;
    spx_short_row rank;
    for (int k = 0; k < n; k++)
        column->at[k] = r.new_col ? r.new_col[r.from_col[k]] : r.from_col[k];
    spx_rank_columns(n, column, &rank);
    int sum = 0;
    for (int k = 0; k < n && !r.new_col; k++) sum += rank.at[k];
    if (r.new_col || 2 * sum == n * (n - 1)) {
        for (int k = 0; k < n; k++) {
            r.to_col[rank.at[k]] = column->at[k];
            r.to[rank.at[k]] = r.from[k];
        }
        return n;
    }

    /* Equal columns share a rank, and leave the next ones empty. Adding to -0 changes no value. */
    for (int k = 0; k < n; k++) {
        r.to_col[k] = -1;
        r.to[k] = -make_scalar(0, 0);
    }
    for (int k = 0; k < n; k++) {
        r.to_col[rank.at[k]] = column->at[k];
        r.to[rank.at[k]] += r.from[k];
    }
    int kept = 0;
    for (int k = 0; k < n; k++) {
        r.to[kept] = r.to[k];
        r.to_col[kept] = r.to_col[k];
        kept += r.to_col[k] >= 0;
    }
    return kept;
}

static int64_t sort_long_row(moving_row r, uint64_t *keys)
{
    spx_sort_columns(r.length, r.from_col, r.new_col, keys);
    int64_t kept = 0;
    for (int64_t k = 0; k < r.length; k++) {
        const int32_t j = spx_key_column(keys[k]);
        const scalar value = r.from[spx_key_place(keys[k])];
        if (kept > 0 && r.to_col[kept - 1] == j) {
            r.to[kept - 1] += value;
        } else {
            r.to_col[kept] = j;
            r.to[kept++] = value;
        }
    }
    return kept;
}

static bool is_in_order(moving_row r)
{
    int falls = 0;
    for (int64_t k = 1; k < r.length; k++) falls |= r.from_col[k] <= r.from_col[k - 1];
    return !falls;
}

static int64_t sort_rows(const sprax_csr *a, const int32_t *source, const int32_t *new_col,
                         int64_t begin, int64_t end, uint64_t *keys, void *values,
                         const sprax_csr *b)
{
    spx_short_row column = {0};
    int64_t merged = 0;
    for (int64_t i = begin; i < end; i++) {
        if (source) prefetch_rows(a, source, i, end);
        const int64_t first = a->start[source ? source[i] : i];
        moving_row r = {b->start[i + 1] - b->start[i],
                        a->col + first,
                        new_col,
                        (const scalar *)a->value + first,
                        b->col + b->start[i],
                        (scalar *)b->value + b->start[i]};
        if (a == b) {
            if (is_in_order(r)) continue;
            r.from = memcpy(values, r.from, (size_t)r.length * sizeof *r.from);
        }
        int64_t kept =
            r.length <= SPX_LONGEST_RANKED ? sort_short_row(r, &column) : sort_long_row(r, keys);
        merged += r.length - kept;
        while (kept < r.length) r.to_col[kept++] = -1;
    }
    return merged;
}

const spx_entries_kernels SPX_INSTANCE = {
    .deal = deal, .deal_band = deal_band, .sort_rows = sort_rows};
