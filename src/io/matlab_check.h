/* matio reads what it can of a damaged file and leaves the rest zero. So the variables' lengths and
 * checksums are tested before it sees them. */
#ifndef SPX_IO_MATLAB_CHECK_H
#define SPX_IO_MATLAB_CHECK_H

#include "io/source.h"

/* The source's window holds the whole file. */
sprax_status spx_check_matlab(const spx_source *source);

#endif
