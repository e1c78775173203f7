/* The floating parts of a square matrix: sets of rows that no entry links to the others, and that
 * each sum to zero. A constant on one of them is a null vector. An empty row is such a part. */
#ifndef SPX_SOLVE_DRIVER_FLOATING_H
#define SPX_SOLVE_DRIVER_FLOATING_H

#include <sprax/plugin.h>

/* Numbers them from 0, and writes each row's number, or -1, to `part`. */
sprax_status spx_floating_parts(const sprax_csr *a, int32_t *part, int64_t *count);

#endif
