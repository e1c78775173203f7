/* Sorting a row's columns. A key holds a column and the place in the row that it came from. */
#ifndef SPX_KERNEL_SORT_H
#define SPX_KERNEL_SORT_H

#include <stdbool.h>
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

/* The keys of new_col[col[k]], or of col[k] for NULL, in rising order; equal columns stay in
 * their given order. Returns false only if none moved. */
bool spx_sort_columns(int64_t n, const int32_t *col, const int32_t *new_col, uint64_t *keys);

#endif
