#ifndef SPX_TUNE_MEDIAN_H
#define SPX_TUNE_MEDIAN_H

/* Sorts the values, of which there is at least one. */
double spx_median(double *values, int n);

#endif
