/* Products straight from CSR arrays. Besides "csr", there are two tables that no name reaches:
 * given A, they multiply by A^T and by A^H. */
#ifndef SPX_FORMAT_PLAIN_H
#define SPX_FORMAT_PLAIN_H

#include "format/csr.h"

extern const sprax_format spx_format_transposed, spx_format_adjoint;

/* y = op(A) x for arrays of `columns` columns in row-major order. */
sprax_status spx_csr_multiply_row_major(const sprax_csr *a, sprax_transpose op, int64_t columns,
                                        const void *x, void *y);

#endif
