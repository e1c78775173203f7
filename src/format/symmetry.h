/* Exact symmetry, which lets a format store one triangle and lose nothing. */
#ifndef SPX_FORMAT_SYMMETRY_H
#define SPX_FORMAT_SYMMETRY_H

#include "format/csr.h"

/* A real matrix, or a complex one that is both, counts as symmetric. */
typedef enum { SPX_UNSYMMETRIC, SPX_SYMMETRIC, SPX_HERMITIAN } spx_symmetry;

/* Compares pattern and values. One threaded pass, which stops at the first difference. */
sprax_status spx_csr_symmetry(const sprax_csr *a, spx_symmetry *symmetry);

/* The same, but refuses an unsymmetric matrix on behalf of the named format. */
sprax_status spx_csr_need_symmetry(const sprax_csr *a, const char *format, spx_symmetry *symmetry);

#endif
