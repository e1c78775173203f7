/* What a device format implements. It uploads its arrays and fills in the launch of its kernel,
 * which is in modules/gpu/kernels/products.inc. To add one, add its table to storage.c. */
#ifndef SPX_FORMAT_DEVICE_FORMAT_H
#define SPX_FORMAT_DEVICE_FORMAT_H

#include "base/scalar.h"
#include "format/device/storage.h"
#include "runtime/queue.h"

/* Estimates read about this many entries. */
enum { SPX_DEVICE_SAMPLE = 1 << 16, SPX_DEVICE_ARRAYS = 8 };

struct spx_device_storage {
    const sprax_context *context;
    const char *format;
    /* It comes with the type, the size, and groups for a thread a row. */
    sprax_launch product;
    sprax_launch prelude; /* runs first, if it has any groups */
    int64_t bytes;
    sprax_status status; /* of spx_device_keep; a failure sticks */
    int array_count;
    void *arrays[SPX_DEVICE_ARRAYS];
};

/* A copy of `host` on the device, or with NULL unset memory, which the storage owns. */
void *spx_device_keep(spx_device_storage *storage, const void *host, int64_t count, size_t size);

typedef struct {
    const char *name;
    sprax_status (*build)(const sprax_csr *a, spx_device_storage *storage);
    spx_device_size (*size)(const sprax_csr *a);
} spx_device_format;

extern const spx_device_format spx_device_csr, spx_device_coo, spx_device_ell, spx_device_sell,
    spx_device_blocks, spx_device_jds, spx_device_dia, spx_device_dia_triangle, spx_device_dense,
    spx_device_dictionary;

/* Columns from `low` to `high` take 16 bits each where they can. */
static inline int32_t spx_column_base(int32_t low, int32_t high)
{
    return high < low ? 0 : high - low <= UINT16_MAX ? low : -1;
}

/* The room that so many columns take, which keeps the next ones aligned. */
static inline int64_t spx_columns_room(spx_columns columns, int64_t count)
{
    return ((columns.base < 0 ? 2 * count : count) + 1) / 2 * 2;
}

static inline void spx_store_column(uint16_t *index, spx_columns columns, int64_t k, int32_t col)
{
    if (columns.base < 0)
        ((int32_t *)(index + columns.at))[k] = col;
    else
        index[columns.at + k] = (uint16_t)(col - columns.base);
}

#endif
