/* Telling PETSc's complex single precision from its real double, which is as wide. */
#ifndef SPX_IO_FORMATS_PETSC_SCALAR_H
#define SPX_IO_FORMATS_PETSC_SCALAR_H

#include <sprax/core.h>

/* Whether these big-endian values of 8 bytes make as much sense as pairs of floats. */
bool spx_may_be_complex_single(const void *values, int64_t count);

#endif
