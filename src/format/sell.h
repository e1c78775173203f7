/* What "sell" and "sell+triangle" would store. */
#ifndef SPX_FORMAT_SELL_H
#define SPX_FORMAT_SELL_H

#include "format/csr.h"

typedef struct {
    double slots; /* entries and padding */
    double bytes;
} spx_sell_size;

/* From whole windows that hold about `sample_entries`, for the scope's threads. It allocates
 * nothing, and `triangle` takes symmetry on trust. */
spx_sell_size spx_sell_estimate(const sprax_csr *a, bool triangle, int64_t sample_entries);

#endif
