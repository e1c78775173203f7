/* C's door to fast_float and std::to_chars. */
#ifndef SPX_IO_TEXT_FAST_NUMBER_H
#define SPX_IO_TEXT_FAST_NUMBER_H

/* The C++ library of Emscripten 3.1 cannot print a float. */
#if defined(SPX_HAVE_FAST_FLOAT) && !defined(__EMSCRIPTEN__)
#define SPX_FAST_PRINTING
#endif

#include "io/text/number.h"

#ifdef __cplusplus
extern "C" {
#endif

/* These return the end of the number, or NULL where it is not a finite one in C's spelling. */
const char *spx_fast_scan_float(const char *text, const char *end, float *value);
const char *spx_fast_scan_double(const char *text, const char *end, double *value);

/* The shortest digits that read back exactly. */
char *spx_fast_print_float(float value, char *text);
char *spx_fast_print_double(double value, char *text);

#ifdef __cplusplus
}
#endif

#endif
