/* Sorting a row's columns. A key holds a column and the place in the row that it came from. */
#ifndef SPX_KERNEL_SORT_H
#define SPX_KERNEL_SORT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SPX_KEY_PLACE_BITS = 33 };

static inline int32_t spx_key_column(uint64_t key)
{
    return (int32_t)(key >> SPX_KEY_PLACE_BITS);
}

static inline int64_t spx_key_place(uint64_t key)
{
    return (int64_t)(key & ((UINT64_C(1) << SPX_KEY_PLACE_BITS) - 1));
}

/* Up to this length, counting each column's rank in vector registers beats comparison sorts, whose
 * branches cannot be predicted. */
enum { SPX_LONGEST_RANKED = 256 };

#ifdef __AVX2__
typedef int32_t spx_ranked_lanes __attribute__((vector_size(32)));
#else
typedef int32_t spx_ranked_lanes __attribute__((vector_size(16)));
#endif

typedef union {
    int32_t at[SPX_LONGEST_RANKED];
    spx_ranked_lanes lanes[SPX_LONGEST_RANKED * sizeof(int32_t) / sizeof(spx_ranked_lanes)];
} spx_short_row;

/* The rank of each of the first n columns is how many of them are smaller. Some later ones are read
 * too, so start from zeros. */
static inline void spx_rank_columns(int n, const spx_short_row *column, spx_short_row *rank)
{
    for (size_t v = 0; v * sizeof *rank->lanes < (size_t)n * sizeof *rank->at; v += 2) {
        spx_ranked_lanes low = {0}, high = {0};
        for (int k = 0; k < n; k++) {
            low -= column->lanes[v] > column->at[k];
            high -= column->lanes[v + 1] > column->at[k];
        }
        rank->lanes[v] = low;
        rank->lanes[v + 1] = high;
    }
}

/* The keys of new_col[col[k]], or of col[k] for NULL, in rising order; equal columns stay in
 * their given order. Returns false only if none moved. */
bool spx_sort_columns(int64_t n, const int32_t *col, const int32_t *new_col, uint64_t *keys);

#endif
