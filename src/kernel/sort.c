#include "kernel/sort.h"

#include <stdlib.h>

static uint64_t key_of(int32_t column, int64_t place)
{
    return (uint64_t)column << SPX_KEY_PLACE_BITS | (uint64_t)place;
}

static void sort_by_rank(int n, uint64_t *keys)
{
    enum { MOST_READ = 16 };
    spx_short_row column, rank;
    uint8_t repeats[SPX_LONGEST_RANKED]; /* equal columns share a rank */
    for (int k = 0; k < MOST_READ; k++) column.at[(n - 1) / MOST_READ * MOST_READ + k] = 0;
    for (int k = 0; k < n; k++) {
        column.at[k] = spx_key_column(keys[k]);
        repeats[k] = 0;
    }
    spx_rank_columns(n, &column, &rank);
    for (int k = 0; k < n; k++) keys[rank.at[k] + repeats[rank.at[k]]++] = key_of(column.at[k], k);
}

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

bool spx_sort_columns(int64_t n, const int32_t *col, const int32_t *new_col, uint64_t *keys)
{
    bool sorted = true;
    uint64_t previous = 0;
    for (int64_t k = 0; k < n; k++) {
        keys[k] = key_of(new_col ? new_col[col[k]] : col[k], k);
        sorted &= keys[k] >= previous;
        previous = keys[k];
    }
    if (sorted) return false;
    if (n <= SPX_LONGEST_RANKED)
        sort_by_rank((int)n, keys);
    else
        qsort(keys, (size_t)n, sizeof *keys, compare_keys);
    return true;
}
