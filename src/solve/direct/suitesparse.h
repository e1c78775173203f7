/* What the wrappers of SuiteSparse's packages share. They use its 64-bit interfaces. */
#ifndef SPX_SOLVE_DIRECT_SUITESPARSE_H
#define SPX_SOLVE_DIRECT_SUITESPARSE_H

#include "base/blas.h"
#include "solve/direct/factoriser.h"

#include <cholmod.h>

/* A's rows as the columns of A^T. Only `view->i` is new: release it with spx_free. */
sprax_status spx_suitesparse_view(const sprax_csr *a, cholmod_sparse *view);

/* Starts silently, and never lets CHOLMOD call METIS by itself. */
void spx_cholmod_start(cholmod_common *common);

/* The failure that `common` records, as a status and a message. */
sprax_status spx_cholmod_failure(const cholmod_common *common);

#endif
