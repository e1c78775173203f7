/* What the one-triangle formats share.
 *
 * An entry above the diagonal stands for its mirror too where its row and column fall in the same
 * part; entries that cross parts are stored on both sides. A part therefore adds to none but its
 * own later rows, and needs neither atomics nor a second pass. The sums that it carries forward
 * live in a buffer that slides along with it, and for a banded matrix stays in cache.
 *
 * A node is a row, or a row of blocks. */
#ifndef SPX_FORMAT_CARRY_H
#define SPX_FORMAT_CARRY_H

#include "format/csr.h"

typedef struct spx_carry spx_carry;

/* For an aligned schedule, which it marks as carrying. Sums are taken a granule at a time, and
 * a node's take at most `node_bytes`. */
sprax_status spx_carry_create(const sprax_csr *a, sprax_schedule *schedule, int node_rows,
                              size_t node_bytes, spx_carry **carry);
void spx_carry_destroy(spx_carry **carry);

/* The sums of the granule that starts at `row`, followed by those of the nodes that it reaches.
 * The first row of a part starts it afresh, from zeros. */
void *spx_carry_advance(spx_carry *carry, int64_t row, int64_t node_bytes);

/* The first node that the granule at `row` cannot reach, or the end of its part. */
int64_t spx_carry_horizon(const spx_carry *carry, int64_t row);

#endif
