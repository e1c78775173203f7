#ifndef SPX_SOLVE_RANKS_SCHWARZ_H
#define SPX_SOLVE_RANKS_SCHWARZ_H

#include "solve/preconditioner.h"

/* The Schwarz preconditioner with `kind` on each subdomain, under the problem's own options and by
 * default with no overlap. */
sprax_status spx_schwarz_create_with(const sprax_preconditioner *kind, const sprax_problem *problem,
                                     sprax_matrix **m);

#endif
