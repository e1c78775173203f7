/* What a product with a shared matrix needs beside the local part: the terms that cross ranks.
 *
 * By rows, the owners of x send its ghosts, and the halo part multiplies them on arrival. By
 * columns, each rank multiplies the part of x that it owns and sends the sums, which are added up
 * on arrival (Mehrez and others' gather and reduction). Transposed products go by columns. */
#ifndef SPX_LINALG_RANKS_BORDER_H
#define SPX_LINALG_RANKS_BORDER_H

#include "linalg/device.h"
#include "linalg/ranks/shared.h"

typedef struct spx_border {
    spx_direction way;      /* forward by rows, backward by columns */
    spx_exchange *exchange; /* its own, since the buffers may be a device's */
    sprax_matrix *sender;   /* what leaves is sender x; NULL where it is x's values as they are */
    sprax_matrix *receiver; /* the terms are receiver times what arrives */
    int64_t count;          /* of the boundary rows, */
    int32_t *row;           /* which ascend: term k is added to row[k] */
    void *terms;
    void *column;        /* one of several that travel together; made by the first such product */
    const void *arrived; /* in the last product */
    bool outdated;       /* by new values */
    bool bundles;        /* columns may travel together, since no rank sends from a device */
    bool alone;          /* for a timing: nothing is sent or awaited */

    struct spx_device_link *link; /* NULL where this rank multiplies on the host */
} spx_border;

/* Makes it on first use. Collective, for a matrix whose rows and columns are both shared. */
sprax_status spx_matrix_border(const sprax_matrix *a, sprax_transpose op, spx_border **border);

void spx_borders_outdate(spx_shared *s);
void spx_borders_destroy(spx_shared *s);

/* Gives the exchange buffers that suit the matrix's device. Destroy the link after the exchange. */
sprax_status spx_border_link(const sprax_matrix *a, spx_border *b);
void spx_device_link_destroy(struct spx_device_link **handle);

/* spx_update_on for a border that has a link. It heeds no `halt`. */
sprax_status spx_border_update(const sprax_matrix *a, sprax_transpose op, spx_border *b,
                               const sprax_vector *x, const spx_vector_update *update);

#endif
