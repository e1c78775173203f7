/* The floating parts of a square matrix: sets of rows that no entry links to the others, and that
 * each sum to zero. A constant on one of them is a null vector. An empty row is such a part. */
#ifndef SPX_SOLVE_DRIVER_FLOATING_H
#define SPX_SOLVE_DRIVER_FLOATING_H

#include "comm/exchange.h"
#include "linalg/matrix.h"

/* The parts that this rank's rows lie in, numbered from 0. */
typedef struct {
    int64_t count, all; /* here, and on all ranks */
    int32_t *part;      /* of each row, or -1 */
    spx_exchange *plan; /* to the ranks that keep their totals; NULL on one process */
} spx_floating;

/* Collective. Free them even after a failure. */
sprax_status spx_floating_find(const sprax_matrix *a, spx_floating *parts);
void spx_floating_free(spx_floating *parts);

#endif
