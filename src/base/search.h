/* Bisection in ascending lists. bsearch cannot say where a missing key would stand. */
#ifndef SPX_BASE_SEARCH_H
#define SPX_BASE_SEARCH_H

#include <stdint.h>

/* How many of the list's n numbers are below `key`. */
static inline int64_t spx_count_below(const int64_t *list, int64_t n, int64_t key)
{
    int64_t low = 0;
    for (int64_t high = n; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        if (list[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The i with start[i] <= item < start[i + 1], among n ranges: the row of an entry, say. */
static inline int64_t spx_range_holding(const int64_t *start, int64_t n, int64_t item)
{
    return spx_count_below(start + 1, n - 1, item + 1);
}

#endif
