/* What the wrappers of SuiteSparse's packages share. They use its 64-bit interfaces. */
#ifndef SPX_SOLVE_DIRECT_SUITESPARSE_COMMON_H
#define SPX_SOLVE_DIRECT_SUITESPARSE_COMMON_H

#include "base/blas.h"
#include "solve/direct/factoriser.h"
#include "solve/direct/suitesparse/functions.h"

/* Call it before each analysis: it also makes room for BLAS. KLU is linked, and needs neither. */
sprax_status spx_suitesparse_load(const spx_suitesparse **lib);

/* A's rows as the columns of A^T. Only `view->i` is new: release it with spx_free. */
sprax_status spx_suitesparse_view(const sprax_csr *a, cholmod_sparse *view);

/* Starts silently, with one ordering, so that CHOLMOD never calls METIS. */
void spx_cholmod_start(const spx_suitesparse *lib, int ordering, cholmod_common *common);

/* The failure that `common` records, as a status and a message. */
sprax_status spx_cholmod_failure(const cholmod_common *common);

#endif
