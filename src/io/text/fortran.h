/* Lines of numbers in fixed-width fields, as a Fortran format such as (1P,5D16.9) lays them out. */
#ifndef SPX_IO_TEXT_FORTRAN_H
#define SPX_IO_TEXT_FORTRAN_H

#include "io/stream/source.h"

typedef struct {
    int repeat, width;   /* fields a line; 0 fields where there is no format */
    int decimals;        /* implied in a number that has no point */
    bool is_fixed_point; /* an F descriptor */
    int scale;           /* a number that has no exponent is divided by this power of 10 */
} spx_fortran_format;

/* Takes the next parenthesised format off the front of `text`. */
sprax_status spx_fortran_format_next(const spx_source *source, spx_span *text,
                                     spx_fortran_format *format);

/* Each starts on a new line and reads `count` numbers, of which it keeps a share; `what` names them
 * in messages. */

/* Counted from 1 and at most `most` in the file, and from 0 in the new array *indices. */
sprax_status spx_fortran_read_indices(spx_source *source, spx_fortran_format format,
                                      const char *what, int64_t count, spx_share kept, int64_t most,
                                      int64_t **indices);

/* Into the new array *values. A complex value is two numbers. */
sprax_status spx_fortran_read_values(spx_source *source, spx_fortran_format format,
                                     const char *what, int64_t count, spx_share kept,
                                     sprax_type type, void **values);

#endif
