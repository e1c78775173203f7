/* matio does not notice a truncated or damaged file, so the variables are checked first. */
#ifndef SPX_IO_FORMATS_MATLAB_CHECK_H
#define SPX_IO_FORMATS_MATLAB_CHECK_H

#include "io/stream/inflate.h"

enum { SPX_MATLAB_HEADER_BYTES = 128, SPX_MOST_INFLATED = 32 };

/* After the file's header, these make the same file with no compression. */
typedef struct {
    int count;
    spx_deflated variables[SPX_MOST_INFLATED];
} spx_matlab_inflated;

/* The window holds the whole file. Checking a compressed one inflates it, and what that gives is
 * kept where it is of moderate size. Start from {0}, and free it even after a failure. */
sprax_status spx_check_matlab(const spx_source *source, spx_matlab_inflated *inflated);
void spx_matlab_inflated_free(spx_matlab_inflated *inflated);

#endif
