/* Values by their bits, and tables of a few distinct ones. Not for long double, whose padding
 * bytes are unset. */
#ifndef SPX_FORMAT_VALUE_TABLE_H
#define SPX_FORMAT_VALUE_TABLE_H

#include "base/hash.h"

#include <sprax/core.h>
#include <string.h>

typedef struct {
    uint64_t word[2];
} spx_bits;

/* `size` is 4, 8 or 16. Each copy has a constant size, and so becomes a plain move. */
static inline void spx_copy_value(size_t size, const void *from, void *to)
{
    if (size == 8)
        memcpy(to, from, 8);
    else if (size == 4)
        memcpy(to, from, 4);
    else
        memcpy(to, from, 16);
}

static inline spx_bits spx_bits_load(size_t size, const void *values, int64_t k)
{
    spx_bits bits = {{0, 0}};
    spx_copy_value(size, (const char *)values + (size_t)k * size, &bits);
    return bits;
}

static inline void spx_bits_store(size_t size, spx_bits bits, void *values, int64_t k)
{
    spx_copy_value(size, &bits, (char *)values + (size_t)k * size);
}

static inline bool spx_bits_equal(spx_bits a, spx_bits b)
{
    return a.word[0] == b.word[0] && a.word[1] == b.word[1];
}

enum { SPX_TABLE_ROOM = 256, SPX_TABLE_SLOT_BITS = 11 };

/* Start from {0}. */
typedef struct {
    int count;
    spx_bits value[SPX_TABLE_ROOM];
    uint16_t slot[1 << SPX_TABLE_SLOT_BITS]; /* probed in turn: a code plus 1, or 0 where free */
} spx_value_table;

/* The value's code. A new value is entered, or gets -1 if the table is full. */
static inline int spx_value_code(spx_value_table *table, spx_bits value)
{
    const uint64_t mixed = value.word[0] + value.word[1] * SPX_GOLDEN_STEP;
    uint64_t s = spx_hash_add(mixed, 0) >> (64 - SPX_TABLE_SLOT_BITS);
    for (; table->slot[s]; s = (s + 1) % (1 << SPX_TABLE_SLOT_BITS))
        if (spx_bits_equal(table->value[table->slot[s] - 1], value)) return table->slot[s] - 1;
    if (table->count == SPX_TABLE_ROOM) return -1;
    table->value[table->count] = value;
    table->slot[s] = (uint16_t)++table->count;
    return table->count - 1;
}

#endif
