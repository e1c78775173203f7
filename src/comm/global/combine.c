#include "comm/global/combine.h"

#include "base/status.h"
#include "comm/spans.h"

#include <math.h>

typedef struct {
    void (*start)(sprax_access_kind kind, int64_t count, void *items);
    void (*apply)(sprax_access_kind kind, int parts, int64_t count, const void *from,
                  const int32_t *index, void *into);
} arithmetic;

typedef long double extended;

#define JOIN(name, type) name##_##type
#define EXPAND_AND_JOIN(name, type) JOIN(name, type)
#define NAME(name) EXPAND_AND_JOIN(name, T)

/* NOLINTBEGIN(readability-duplicate-include) */
#define T int8_t
#define LEAST INT8_MIN
#define MOST INT8_MAX
#include "comm/global/combine.inc"
#define T uint8_t
#define LEAST 0
#define MOST UINT8_MAX
#include "comm/global/combine.inc"
#define T int16_t
#define LEAST INT16_MIN
#define MOST INT16_MAX
#include "comm/global/combine.inc"
#define T uint16_t
#define LEAST 0
#define MOST UINT16_MAX
#include "comm/global/combine.inc"
#define T int32_t
#define LEAST INT32_MIN
#define MOST INT32_MAX
#include "comm/global/combine.inc"
#define T uint32_t
#define LEAST 0
#define MOST UINT32_MAX
#include "comm/global/combine.inc"
#define T int64_t
#define LEAST INT64_MIN
#define MOST INT64_MAX
#include "comm/global/combine.inc"
#define T uint64_t
#define LEAST 0
#define MOST UINT64_MAX
#include "comm/global/combine.inc"
#define T float
#define LEAST (-INFINITY)
#define MOST INFINITY
#include "comm/global/combine.inc"
#define T double
#define LEAST (-INFINITY)
#define MOST INFINITY
#include "comm/global/combine.inc"
#define T extended
#define LEAST (-INFINITY)
#define MOST INFINITY
#include "comm/global/combine.inc"
/* NOLINTEND(readability-duplicate-include) */

static int parts_of(spx_update update)
{
    return update.number == SPRAX_NUMBER_COMPLEX ? 2 : 1;
}

static const arithmetic *arithmetic_of(spx_update update)
{
    const size_t size = update.size / (size_t)parts_of(update);
    if (update.number >= SPRAX_NUMBER_REAL)
        return size == sizeof(float)    ? &arithmetic_float
               : size == sizeof(double) ? &arithmetic_double
                                        : &arithmetic_extended;
    /* An unsigned sum has the bits of a signed one, and no order of its terms overflows. */
    const bool is_signed = update.number == SPRAX_NUMBER_SIGNED && update.kind != SPRAX_ACCESS_ADD;
    if (size == 1) return is_signed ? &arithmetic_int8_t : &arithmetic_uint8_t;
    if (size == 2) return is_signed ? &arithmetic_int16_t : &arithmetic_uint16_t;
    if (size == 4) return is_signed ? &arithmetic_int32_t : &arithmetic_uint32_t;
    return is_signed ? &arithmetic_int64_t : &arithmetic_uint64_t;
}

sprax_status spx_update_check(spx_update update)
{
    if (update.kind > SPRAX_ACCESS_ADD && update.number == SPRAX_NUMBER_COMPLEX)
        return sprax_fail(SPRAX_ERROR_INPUT, "complex numbers have no least or greatest");
    return SPRAX_OK;
}

void spx_update_start(spx_update update, int64_t count, void *items)
{
    if (update.kind <= SPRAX_ACCESS_ADD)
        memset(items, 0, (size_t)count * update.size);
    else
        arithmetic_of(update)->start(update.kind, count, items);
}

void spx_update_apply(spx_update update, int64_t count, const void *from, const int32_t *index,
                      void *into)
{
    if (update.kind == SPRAX_ACCESS_PUT)
        for (int64_t k = 0; k < count; k++) spx_copy_item(update.size, from, k, into, index[k]);
    else
        arithmetic_of(update)->apply(update.kind, parts_of(update), count, from, index, into);
}
