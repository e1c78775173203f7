#include "io/text/fast_number.h"

#include <charconv>
#include <cmath>
#include <fast_float/fast_float.h>

/* Inlined whole, so that the tests of the format options fold away. */
template <typename Real>
[[gnu::flatten]] static const char *scan(const char *text, const char *end, Real *value)
{
    const auto result = fast_float::from_chars(text, end, *value);
    return result.ec == std::errc() && std::isfinite(*value) ? result.ptr : nullptr;
}

const char *spx_fast_scan_float(const char *text, const char *end, float *value)
{
    return scan(text, end, value);
}

const char *spx_fast_scan_double(const char *text, const char *end, double *value)
{
    return scan(text, end, value);
}

#ifdef SPX_FAST_PRINTING

char *spx_fast_print_float(float value, char *text)
{
    return std::to_chars(text, text + SPX_NUMBER_ROOM, value).ptr;
}

char *spx_fast_print_double(double value, char *text)
{
    return std::to_chars(text, text + SPX_NUMBER_ROOM, value).ptr;
}

#endif
