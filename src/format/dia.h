/* The diagonals that a matrix has entries on. */
#ifndef SPX_FORMAT_DIA_H
#define SPX_FORMAT_DIA_H

#include "format/csr.h"
#include "kernel/diagonal_kernels.h"

/* Sets the count, which comes 0, and the offsets, for spx_free. */
sprax_status spx_find_diagonals(const sprax_csr *a, spx_diagonals *m);

static inline int64_t spx_diagonal_length(const sprax_csr *a, int64_t offset)
{
    return spx_min(a->rows, a->cols - offset) - spx_max(-offset, 0);
}

#endif
