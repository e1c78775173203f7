#include "kernel/sort.h"

#include <stdlib.h>

/* Up to this length, counting each column's rank in vector registers beats comparison sorts, whose
 * branches cannot be predicted. */
enum { LONGEST_RANKED = 192, GROUP = 8 };

static uint64_t key_of(int32_t column, int64_t place)
{
    return (uint64_t)column << SPX_KEY_PLACE_BITS | (uint64_t)place;
}

static void sort_by_rank(int n, uint64_t *keys)
{
    typedef int32_t quad __attribute__((vector_size(16)));
    union {
        int32_t one[LONGEST_RANKED];
        quad four[LONGEST_RANKED / 4];
    } column, rank;
    const int padded = (n + GROUP - 1) / GROUP * GROUP;
    for (int k = 0; k < padded; k++) column.one[k] = k < n ? spx_key_column(keys[k]) : 0;
    for (int q = 0; q < padded / 4; q += 2) {
        quad low = {0}, high = {0};
        for (int k = 0; k < n; k++) {
            low -= column.four[q] > column.one[k];
            high -= column.four[q + 1] > column.one[k];
        }
        rank.four[q] = low;
        rank.four[q + 1] = high;
    }
    uint8_t repeats[LONGEST_RANKED] = {0}; /* equal columns share a rank */
    for (int k = 0; k < n; k++)
        keys[rank.one[k] + repeats[rank.one[k]]++] = key_of(column.one[k], k);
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
    if (n <= LONGEST_RANKED)
        sort_by_rank((int)n, keys);
    else
        qsort(keys, (size_t)n, sizeof *keys, compare_keys);
    return true;
}
