#include "io/text/number.h"

#include "base/scalar.h"
#include "base/text.h"
#include "io/text/fast_number.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Any double written out in full has fewer digits. */
enum { MAX_DIGITS = 1500, MAX_EXPONENT = 100000 };

static bool is_sign(char c)
{
    return c == '+' || c == '-';
}

static bool is_exponent_letter(char c)
{
    const int lower = c | 0x20;
    return lower == 'e' || lower == 'd' || lower == 'q';
}

/* Returns `text` where no exponent follows. Fortran drops the letter to fit three digits. */
static const char *scan_exponent(const char *text, const char *end, bool has_point, int *exponent)
{
    const char *at = text;
    const bool lettered = at < end && is_exponent_letter(*at);
    at += lettered;
    const bool has_sign = at < end && is_sign(*at), negative = has_sign && *at == '-';
    at += has_sign;
    const char *digits = at;
    int size = 0;
    for (; at < end && spx_is_digit(*at); at++)
        size = (int)spx_min(size * 10 + (*at - '0'), MAX_EXPONENT);
    if (lettered ? at == digits : !(has_point && has_sign && at - digits == 3)) return text;
    *exponent = negative ? -size : size;
    return at;
}

/* Respells a number as digits and an exponent, 1.5D+02 as 15e1: with no point, no locale can
 * change its meaning. */
static const char *respell(const char *text, const char *end, char *plain)
{
    const char *at = text;
    if (at < end && is_sign(*at) && *at++ == '-') *plain++ = '-';
    int digits = 0, decimals = 0, exponent = 0;
    bool has_point = false;
    for (; at < end && (spx_is_digit(*at) || (*at == '.' && !has_point)); at++) {
        if (*at == '.') {
            has_point = true;
            continue;
        }
        if (++digits > MAX_DIGITS) return NULL;
        decimals += has_point;
        *plain++ = *at;
    }
    if (digits == 0) return NULL;
    at = scan_exponent(at, end, has_point, &exponent);
    exponent -= decimals;
    *plain++ = 'e';
    if (exponent < 0) *plain++ = '-';
    *spx_print_integer((uint32_t)abs(exponent), plain) = '\0';
    return at;
}

static const char *scan_quickly(sprax_type real, const char *text, const char *end, void *value)
{
#ifdef SPX_HAVE_FAST_FLOAT
    if (real == SPRAX_DOUBLE) return spx_fast_scan_double(text, end, value);
    if (real == SPRAX_FLOAT) return spx_fast_scan_float(text, end, value);
#endif
    (void)real, (void)text, (void)end, (void)value;
    return NULL;
}

/* Any spelling and any type. The value may come out infinite. */
static const char *scan_fully(sprax_type real, const char *text, const char *end, void *value)
{
    char plain[MAX_DIGITS + SPX_NUMBER_ROOM];
    const char *stop = respell(text, end, plain);
    if (!stop || scan_quickly(real, plain, plain + strlen(plain), value)) return stop;
    if (real == SPRAX_FLOAT)
        *(float *)value = strtof(plain, NULL);
    else if (real == SPRAX_DOUBLE)
        *(double *)value = strtod(plain, NULL);
    else
        *(long double *)value = strtold(plain, NULL);
    return stop;
}

const char *spx_scan_real(sprax_type real, const char *text, const char *end, void *value)
{
    const char *stop = scan_quickly(real, text, end, value);
    if (stop && (stop == end || !(is_exponent_letter(*stop) || is_sign(*stop)))) return stop;
    stop = scan_fully(real, text, end, value);
    return stop && isfinite(creall(spx_scalar_load(real, value, 0))) ? stop : NULL;
}

bool spx_spells_non_finite(sprax_type real, const char *text, const char *end)
{
    long double value = 0;
    if (spx_scan_real(real, text, end, &value) == end) return false;
    if (scan_fully(real, text, end, &value) == end) return true;
    text += text < end && is_sign(*text);
    const ptrdiff_t length = end - text;
    if (length == 8) return strncasecmp(text, "infinity", 8) == 0;
    return length == 3 && (strncasecmp(text, "nan", 3) == 0 || strncasecmp(text, "inf", 3) == 0);
}

const char *spx_scan_integer(const char *text, const char *end, int64_t *value)
{
    const char *at = text;
    for (*value = 0; at < end && spx_is_digit(*at) && at - text < 18; at++)
        *value = *value * 10 + (*at - '0');
    if (at > text && (at == end || *at <= ' ')) return at;

    double real = 0;
    at = spx_scan_real(SPRAX_DOUBLE, text, end, &real);
    if (!at || real != floor(real)) return NULL;
    *value = (int64_t)fmax(fmin(real, 0x1p62), -0x1p62);
    return at;
}

char *spx_print_real(sprax_type real, const void *value, char *text)
{
#ifdef SPX_FAST_PRINTING
    if (real == SPRAX_DOUBLE) return spx_fast_print_double(*(const double *)value, text);
    if (real == SPRAX_FLOAT) return spx_fast_print_float(*(const float *)value, text);
#endif
    const int digits = real == SPRAX_FLOAT    ? FLT_DECIMAL_DIG
                       : real == SPRAX_DOUBLE ? DBL_DECIMAL_DIG
                                              : LDBL_DECIMAL_DIG;
    return text + spx_format(text, SPX_NUMBER_ROOM, "%.*Lg", digits,
                             creall(spx_scalar_load(real, value, 0)));
}

char *spx_print_integer(uint32_t value, char *text)
{
    char *end = text + 1;
    for (uint64_t power = 10; power <= value; power *= 10) end++;
    for (char *at = end; at > text; value /= 10) *--at = (char)('0' + value % 10);
    return end;
}
