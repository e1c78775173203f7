/* Numbers as text: correctly rounded, and the same in every locale. `real` is a real type. */
#ifndef SPX_IO_TEXT_NUMBER_H
#define SPX_IO_TEXT_NUMBER_H

#include <sprax/core.h>

/* The most characters that a printer writes. */
enum { SPX_NUMBER_ROOM = 48 };

/* Reads the number that starts [text, end), as C or Fortran spells it, and returns where it ends.
 * NULL where there is none, or it is not finite in this type. */
const char *spx_scan_real(sprax_type real, const char *text, const char *end, void *value);

/* Whether spx_scan_real refuses all of [text, end) only because it is not finite. */
bool spx_spells_non_finite(sprax_type real, const char *text, const char *end);

/* Reads a whole number, even one spelled 12.0 or 1.2e1. Sizes past 2^62 become that. */
const char *spx_scan_integer(const char *text, const char *end, int64_t *value);

/* Each returns the end of what it wrote, and adds no NUL. The digits read back exactly. */
char *spx_print_real(sprax_type real, const void *value, char *text);
char *spx_print_integer(uint32_t value, char *text);

static inline bool spx_is_digit(char c)
{
    return c >= '0' && c <= '9';
}

#endif
