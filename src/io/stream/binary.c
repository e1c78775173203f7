#include "io/stream/binary.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "base/status.h"

#include <float.h>
#include <math.h>
#include <string.h>

spx_encoding spx_encoding_of(sprax_type type)
{
    return (spx_encoding){'f', (int)sprax_type_size(sprax_type_real(type)), SPX_HOST_IS_BIG_ENDIAN};
}

spx_encoding spx_integer_encoding(int size)
{
    return (spx_encoding){'i', size, SPX_HOST_IS_BIG_ENDIAN};
}

static bool same_encoding(spx_encoding a, spx_encoding b)
{
    return a.kind == b.kind && a.size == b.size && a.big_endian == b.big_endian;
}

bool spx_encoding_is_known(spx_encoding e)
{
    if (e.kind == 'f' && e.size > 8) return same_encoding(e, spx_encoding_of(SPRAX_LONG_DOUBLE));
    if (e.kind != 'f' && e.kind != 'i' && e.kind != 'u') return false;
    return e.size == 2 || e.size == 4 || e.size == 8 || (e.size == 1 && e.kind != 'f');
}

static inline uint64_t load_bits(spx_encoding e, const void *array, int64_t k)
{
    const unsigned char *bytes = (const unsigned char *)array + k * e.size;
    const bool swap = e.big_endian != SPX_HOST_IS_BIG_ENDIAN;
    if (e.size == 8) {
        uint64_t bits = 0;
        memcpy(&bits, bytes, sizeof bits);
        return swap ? __builtin_bswap64(bits) : bits;
    }
    if (e.size == 4) {
        uint32_t bits = 0;
        memcpy(&bits, bytes, sizeof bits);
        return swap ? __builtin_bswap32(bits) : bits;
    }
    return e.size == 1 ? bytes[0] : (uint64_t)bytes[!e.big_endian] << 8 | bytes[e.big_endian];
}

/* For sizes 4 and 8. */
static inline void store_bits(spx_encoding e, uint64_t bits, void *to)
{
    const bool swap = e.big_endian != SPX_HOST_IS_BIG_ENDIAN;
    if (e.size == 8)
        memcpy(to, &(uint64_t){swap ? __builtin_bswap64(bits) : bits}, 8);
    else
        memcpy(to, &(uint32_t){swap ? __builtin_bswap32((uint32_t)bits) : (uint32_t)bits}, 4);
}

int64_t spx_decode_integer(spx_encoding encoding, const void *array, int64_t k)
{
    const uint64_t bits = load_bits(encoding, array, k), sign = 1ULL << (8 * encoding.size - 1);
    if (encoding.kind == 'u') return bits > INT64_MAX ? INT64_MAX : (int64_t)bits;
    return (int64_t)((bits ^ sign) - sign);
}

/* IEEE binary16. */
static float half_value(int bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    const float size = exponent == 31  ? INFINITY
                       : exponent == 0 ? ldexpf((float)fraction, -24)
                                       : ldexpf((float)(fraction + 1024), exponent - 25);
    return bits >> 15 ? -size : size;
}

static inline long double load_real(spx_encoding e, const void *array, int64_t k)
{
    union {
        uint32_t bits32;
        uint64_t bits64;
        float f32;
        double f64;
        long double widest;
    } number;
    if (e.kind == 'i') return (long double)spx_decode_integer(e, array, k);
    if (e.size > 8) {
        memcpy(&number, (const char *)array + k * e.size, sizeof number);
        return number.widest;
    }
    number.bits64 = load_bits(e, array, k);
    if (e.kind == 'u') return (long double)number.bits64;
    if (e.size == 8) return number.f64;
    number.bits32 = (uint32_t)number.bits64;
    return e.size == 4 ? number.f32 : half_value((int)number.bits32);
}

typedef struct {
    spx_encoding encoding;
    const void *array;
    sprax_type real;
    void *to;
    int stride;
} decoding;

static inline void decode_range(const decoding d, spx_encoding encoding, spx_part part)
{
    for (int64_t k = part.begin; k < part.end; k++) {
        const long double value = load_real(encoding, d.array, k);
        if (d.real == SPRAX_DOUBLE)
            ((double *)d.to)[k * d.stride] = (double)value;
        else if (d.real == SPRAX_FLOAT)
            ((float *)d.to)[k * d.stride] = (float)value;
        else
            ((long double *)d.to)[k * d.stride] = value;
    }
}

/* A constant encoding spares the usual ones the way through long double. */
__attribute__((flatten)) static void decode_part(void *data, spx_part part)
{
    const decoding *d = data;
    const spx_encoding e = d->encoding;
    if (e.kind == 'f' && e.size == 8)
        decode_range(*d, (spx_encoding){'f', 8, e.big_endian}, part);
    else if (e.kind == 'f' && e.size == 4)
        decode_range(*d, (spx_encoding){'f', 4, e.big_endian}, part);
    else
        decode_range(*d, e, part);
}

void spx_decode_reals(spx_encoding encoding, const void *array, int64_t count, sprax_type real,
                      void *to, int stride)
{
    spx_parallel_for(spx_parts_for(count), count, decode_part,
                     &(decoding){encoding, array, real, to, stride});
}

static bool differ_in_order_alone(spx_encoding a, spx_encoding b)
{
    return a.kind == b.kind && a.size == b.size && a.big_endian != b.big_endian &&
           (a.size == 4 || a.size == 8);
}

static void reverse_bytes(int size, const void *from, int64_t count, char *to)
{
    if (size == 8)
        for (int64_t k = 0; k < count; k++)
            store_bits((spx_encoding){'u', 8, true},
                       load_bits((spx_encoding){'u', 8, false}, from, k), to + 8 * k);
    else
        for (int64_t k = 0; k < count; k++)
            store_bits((spx_encoding){'u', 4, true},
                       load_bits((spx_encoding){'u', 4, false}, from, k), to + 4 * k);
}

static void reverse_part(void *data, spx_part part)
{
    const decoding *d = data;
    char *first = (char *)d->to + part.begin * d->encoding.size;
    reverse_bytes(d->encoding.size, first, part.end - part.begin, first);
}

static void widen_part(void *data, spx_part part)
{
    const decoding d = *(const decoding *)data;
    for (int64_t k = part.begin; k < part.end; k++)
        ((int64_t *)d.to)[k] = spx_decode_integer(d.encoding, d.array, k);
}

static sprax_status convert(decoding d, spx_encoding wanted, int64_t count, void **array)
{
    if (same_encoding(d.encoding, wanted)) return SPRAX_OK;
    const bool in_place = differ_in_order_alone(d.encoding, wanted);
    if (!in_place && !spx_memory_fits((double)count * wanted.size)) return spx_fail_memory();
    d.array = *array;
    d.to = in_place ? *array : spx_alloc(count, (size_t)wanted.size);
    if (!d.to) return SPRAX_ERROR_MEMORY;
    const spx_loop_body decode = wanted.kind == 'f' ? decode_part : widen_part;
    spx_parallel_for(spx_parts_for(count), count, in_place ? reverse_part : decode, &d);
    if (!in_place) spx_free(*array);
    *array = d.to;
    return SPRAX_OK;
}

sprax_status spx_convert_integers(spx_encoding encoding, int64_t count, void **array,
                                  sprax_index_type *type)
{
    const bool narrow = encoding.kind == 'i' && encoding.size == 4;
    *type = narrow ? SPRAX_INT32 : SPRAX_INT64;
    return convert((decoding){.encoding = encoding}, spx_integer_encoding(narrow ? 4 : 8), count,
                   array);
}

sprax_status spx_convert_reals(spx_encoding encoding, int64_t count, sprax_type real, void **array)
{
    return convert((decoding){.encoding = encoding, .real = real, .stride = 1},
                   spx_encoding_of(real), count, array);
}

static void encode(spx_encoding held, const void *array, int64_t k, spx_encoding encoding, char *to)
{
    enum { LONG_DOUBLE_BYTES = LDBL_MANT_DIG == 64 ? 10 : sizeof(long double) };
    if (encoding.size > 8) { /* the padding of x87's numbers holds whatever was in memory */
        memset(to, 0, (size_t)encoding.size);
        memcpy(to, (const char *)array + k * held.size, LONG_DOUBLE_BYTES);
    } else if (held.kind != 'f') {
        store_bits(encoding, (uint64_t)spx_decode_integer(held, array, k), to);
    } else {
        const double value = (double)load_real(held, array, k);
        store_bits(encoding, load_bits(spx_encoding_of(SPRAX_DOUBLE), &value, 0), to);
    }
}

sprax_status spx_put_encoded(const spx_sink *sink, spx_encoding held, const void *array,
                             int64_t count, spx_encoding encoding)
{
    if (same_encoding(held, encoding) && held.size <= 8)
        return spx_put(sink, array, (size_t)count * (size_t)held.size);
    char block[1 << 16];
    const int64_t run = (int64_t)sizeof block / encoding.size;
    for (int64_t first = 0; first < count; first += run) {
        const int64_t length = spx_min(run, count - first);
        if (differ_in_order_alone(held, encoding))
            reverse_bytes(held.size, (const char *)array + first * held.size, length, block);
        else
            for (int64_t k = 0; k < length; k++)
                encode(held, array, first + k, encoding, block + k * encoding.size);
        SPX_TRY(spx_put(sink, block, (size_t)(length * encoding.size)));
    }
    return SPRAX_OK;
}
