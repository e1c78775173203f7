/* Non-negative least squares, the fitter of every cost model. */
#ifndef SPX_TUNE_FIT_H
#define SPX_TUNE_FIT_H

#include <sprax/core.h>

/* The x >= 0 that minimises ||A x - b||, for A stored row by row. Columns are taken as they are:
 * where the minimum is not unique, their scales decide which one is found. */
sprax_status spx_fit_nonnegative(int64_t rows, int cols, const double *a, const double *b,
                                 double *x);

#endif
