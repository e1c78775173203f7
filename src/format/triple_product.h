/* The product R A P of three sparse matrices, as multigrid forms its coarse levels. */
#ifndef SPX_FORMAT_TRIPLE_PRODUCT_H
#define SPX_FORMAT_TRIPLE_PRODUCT_H

#include "format/csr.h"

enum { SPX_LARGEST_ROW_GROUP = 8 };

/* R's rows come in groups of `group` that have the same columns, and P's columns in such groups,
 * which a row holds whole or not at all. */
typedef struct {
    const sprax_csr *r, *a, *p;
    /* NULL, or the rows of P that follow those of `p`. They may have more columns. */
    const sprax_csr *more_of_p;
    int group;
} spx_triple;

/* A result of more than `most` entries is refused with SPRAX_ERROR_UNSUPPORTED. Not for long
 * double. */
sprax_status spx_triple_product(const spx_triple *triple, double most, sprax_csr *rap);

#endif
