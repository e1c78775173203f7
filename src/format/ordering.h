/* Orders that bring a square matrix's entries near its diagonal. */
#ifndef SPX_FORMAT_ORDERING_H
#define SPX_FORMAT_ORDERING_H

#include "format/csr.h"

/* Reverse Cuthill-McKee: an order for rows and columns, new index to old, to free with spx_free.
 * Each run of `node_size` unknowns stays together; it must divide the rows. With 0, the size is
 * that of the matrix's square blocks. The pattern need not be symmetric. */
sprax_status spx_order_rcm(const sprax_csr *a, int node_size, int32_t **order);

#endif
