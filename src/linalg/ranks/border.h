/* What a product with a shared matrix needs beside the local part: the terms that cross ranks.
 *
 * By rows, the owners of x send its ghosts, and the halo part multiplies them on arrival. By
 * columns, each rank multiplies the part of x that it owns and sends the sums, which are added up
 * on arrival (Mehrez and others' gather and reduction). Transposed products go by columns. */
#ifndef SPX_LINALG_RANKS_BORDER_H
#define SPX_LINALG_RANKS_BORDER_H

#include "linalg/ranks/shared.h"

typedef struct spx_border {
    spx_direction way;      /* forward by rows, backward by columns */
    spx_exchange *exchange; /* its own, since the buffers may be a device's */
    sprax_matrix *sender;   /* what leaves is sender x; NULL where it is x's values as they are */
    sprax_matrix *receiver; /* the terms are receiver times what arrives */
    int64_t count;          /* of the boundary rows, */
    int32_t *row;           /* which ascend: term k is added to row[k] */
    void *terms;
    const void *arrived; /* in the last product */
    bool outdated;       /* by new values */
    struct spx_holding *holding;
} spx_border;

/* Makes it on first use. Collective, for a matrix whose rows and columns are both shared. */
sprax_status spx_matrix_border(const sprax_matrix *a, sprax_transpose op, spx_border **border);

void spx_borders_outdate(spx_shared *s);
void spx_borders_destroy(spx_shared *s);

#endif
