/* An imaginary part lies where a double has the last 32 bits of its mantissa. In a double those are
 * zeros or noise, while an imaginary part is about as large as the real one, and often a round
 * number. Each distinct value gives evidence, in bits: roughly log2 of the likelihood ratio.
 *
 * Values whose last 32 bits are zeros are real either way: the floats 4 and -1 are the doubles 512
 * and -1/128, and the doubles 4 and -1 are the floats 2.25 and -1.875. They pass for doubles only
 * where that reading is the shorter one to describe. */
#include "io/formats/petsc_scalar.h"

#include "base/text.h"
#include "io/stream/binary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WEIGHED = 64, CONVINCING = 12 };

typedef struct {
    double whole;
    float part[2];
    uint32_t high, low;
} two_readings;

static two_readings read_both_ways(const void *values, int64_t k)
{
    const spx_encoding word = {'i', 4, true};
    two_readings v = {.high = (uint32_t)spx_decode_integer(word, values, 2 * k),
                      .low = (uint32_t)spx_decode_integer(word, values, 2 * k + 1)};
    const uint64_t bits = (uint64_t)v.high << 32 | v.low;
    memcpy(&v.whole, &bits, sizeof v.whole);
    memcpy(v.part, (uint32_t[]){v.high, v.low}, sizeof v.part);
    return v;
}

static double rounded(double x, int digits)
{
    char text[SPX_NUMBER_SIZE];
    spx_format(text, sizeof text, "%.*e", digits - 1, x);
    return spx_parse_double(text, NULL);
}

static int exponent_field(uint32_t single)
{
    return (int)(single >> 23 & 0xff);
}

static int evidence(two_readings v)
{
    const bool is_short = rounded(v.whole, 12) == v.whole;
    if (v.low == 0) return 0;
    if (v.high << 1 == 0) return v.low << 1 ? CONVINCING : 0;   /* subnormal, or purely imaginary */
    if (v.low << 3 == 0) return fabsf(v.part[1]) == 2 ? 0 : -4; /* as in a float made a double */
    const int apart = abs(exponent_field(v.high) - exponent_field(v.low));
    if (is_short || apart > 32) return -4;
    if (apart > 12) return 1;
    const bool is_round = v.low << 16 == 0 || (float)rounded(v.part[1], 3) == v.part[1];
    return is_round ? CONVINCING : 3;
}

typedef struct {
    double digits;   /* in bits, of all values */
    int least, most; /* of the exponents */
} description;

static void describe(double value, bool is_float, description *d)
{
    /* Few doubles end just where a float would, so those cost more than their length. */
    enum { FILLS_A_FLOAT = 18, COINCIDENCE = 32 };
    int exponent = 0, bits = 0;
    double rest = 2 * frexp(fabs(value), &exponent) - 1;
    for (; rest > 0; bits++) rest = fmod(2 * rest, 1);
    double cost = !is_float && bits >= FILLS_A_FLOAT ? COINCIDENCE : bits;
    for (int digits = 1; digits * log2(10) < cost; digits++)
        if ((is_float ? (float)rounded(value, digits) : rounded(value, digits)) == value)
            cost = digits * log2(10);
    d->digits += cost;
    if (exponent - 1 < d->least) d->least = exponent - 1;
    if (exponent - 1 > d->most) d->most = exponent - 1;
}

static double length_of(description d)
{
    return d.digits + 2 * log2(1 + d.most - d.least) + log2(1 + abs(d.most + d.least) / 2.0);
}

bool spx_may_be_complex_single(const void *values, int64_t count)
{
    uint32_t seen[MOST_WEIGHED];
    int distinct = 0, sum = 0;
    description as_floats = {0, INT16_MAX, INT16_MIN}, as_doubles = as_floats;
    bool readings_differ = false;
    for (int64_t k = 0; k < count && distinct < MOST_WEIGHED; k++) {
        const two_readings v = read_both_ways(values, k);
        const uint32_t telling = v.low << 3 ? v.low : v.high << 1;
        int place = 0;
        while (place < distinct && seen[place] != telling) place++;
        if (place < distinct) continue;
        seen[distinct++] = telling;
        sum += evidence(v);
        if (v.low != 0 || v.whole == 0) continue;
        if (!isfinite(v.part[0])) return false;
        describe(v.part[0], true, &as_floats);
        describe(v.whole, false, &as_doubles);
        readings_differ |= v.part[0] != v.whole;
    }
    return sum >= CONVINCING ||
           (sum >= 0 && readings_differ && length_of(as_floats) <= length_of(as_doubles));
}
