/* What "sell" and "sell+triangle" would store. */
#ifndef SPX_FORMAT_SELL_H
#define SPX_FORMAT_SELL_H

#include "format/csr.h"

typedef struct {
    double slots; /* entries and padding */
    double bytes;
} spx_sell_size;

/* From a sample of the windows, for the scope's threads. `triangle` takes symmetry on trust. */
spx_sell_size spx_sell_estimate(const sprax_csr *a, bool triangle);

#endif
