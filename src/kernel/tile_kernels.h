/* Products from cache tiles: see format/tiles.c. */
#ifndef SPX_KERNEL_TILE_KERNELS_H
#define SPX_KERNEL_TILE_KERNELS_H

#include "kernel/group.h"

/* An entry is one word: its column within the tile, above its row's slot within the panel. */
enum { SPX_TILE_ROW_BITS = 17, SPX_TILE_COLUMN_BITS = 32 - SPX_TILE_ROW_BITS };

/* Entry k has the value table[code[k]] if there are codes, value[k] if there are values, or that
 * of its row's slot if there are those. Otherwise it is 1: values are applied to x or the sums. */
typedef struct {
    uint32_t *word;
    uint8_t *code;
    void *table, *value, *by_slot;
} spx_tile_entries;

/* Indices that go with values, or with 1 where `value` is NULL. */
typedef struct {
    int64_t count;
    int32_t *index;
    void *value;
} spx_indexed;

typedef struct {
    /* packed[place[k]] = value[k] x[index[k]], for k in [begin, end). */
    void (*pack)(const spx_indexed *columns, const int32_t *place, int64_t begin, int64_t end,
                 const void *x, void *packed);
    /* Adds a panel's terms to `sums`. Tile t has entries [start[t], start[t + 1]). */
    void (*add_panel)(const spx_tile_entries *entries, const int64_t *start, int64_t tiles,
                      const void *x, void *sums);
    /* sums[s] *= scale[s]. False if a sum was not finite. */
    bool (*scale)(int64_t n, const void *scale, void *sums);
    /* y[i] = sums[slot[i]] */
    void (*unpack)(int64_t n, const uint16_t *slot, const void *sums, void *y);
    /* y[index[k]] += value[k] x[index[k]] */
    void (*add_diagonal)(const spx_indexed *diagonal, const void *x, void *y);
} spx_tile_kernels;

extern const spx_kernel_group spx_tile_group;

#endif
