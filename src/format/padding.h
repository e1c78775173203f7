/* What the formats that pad rows with zeros share. */
#ifndef SPX_FORMAT_PADDING_H
#define SPX_FORMAT_PADDING_H

#include "format/csr.h"

/* Refuses `slots` of `slot_size` bytes for A where they would blow up in memory: past both 128 MB
 * and 8 times its CSR arrays, or past what is available. */
sprax_status spx_padding_check(const sprax_csr *a, const char *format, double slots,
                               size_t slot_size);

int64_t spx_longest_row(const sprax_csr *a);

/* The distance between arrays of n elements that are walked side by side. Long ones begin on
 * cache lines, an odd multiple of 16 apart, and so in different cache sets. */
int64_t spx_odd_stride(int64_t n);

/* Moves the boundaries, for a format in which every row costs the same. */
void spx_share_rows_evenly(int64_t rows, sprax_schedule *schedule);

#endif
