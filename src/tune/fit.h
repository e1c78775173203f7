/* Non-negative least squares, the fitter of every cost model. */
#ifndef SPX_TUNE_FIT_H
#define SPX_TUNE_FIT_H

#include <sprax/core.h>

/* The x >= 0 that minimises ||A x - b||, for A stored row by row. Columns are taken as they are:
 * where the minimum is not unique, their scales decide which one is found. */
sprax_status spx_fit_nonnegative(int64_t rows, int cols, const double *a, const double *b,
                                 double *x);

/* The fitted value at a row of terms. */
double spx_fit_value(int cols, const double *row, const double *x);

/* The variance of that value for a unit variance of b, with the columns where x = 0 left out. */
sprax_status spx_fit_leverage(int64_t rows, int cols, const double *a, const double *x,
                              const double *row, double *leverage);

/* Whether A x fixes that value, whatever x is: `row` is a combination of A's rows. */
sprax_status spx_fit_determines(int64_t rows, int cols, const double *a, const double *row,
                                bool *determined);

#endif
