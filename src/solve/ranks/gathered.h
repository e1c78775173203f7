/* A preconditioner of a whole shared matrix, built and applied on one rank. */
#ifndef SPX_SOLVE_RANKS_GATHERED_H
#define SPX_SOLVE_RANKS_GATHERED_H

#include "solve/preconditioner.h"

enum { SPX_GATHERING_RANK = 0 };

/* Runs on that rank alone. If it leaves *m NULL, so is the result on all. */
typedef sprax_status (*spx_whole_builder)(const sprax_problem *whole, void *data, sprax_matrix **m);

/* It refuses a matrix that does not fit on one rank with SPRAX_ERROR_MEMORY. */
sprax_status spx_gathered_create(const sprax_problem *problem, spx_whole_builder build, void *data,
                                 sprax_matrix **m);

/* The same for a preconditioner by its table. */
sprax_status spx_gathered_create_with(const sprax_preconditioner *kind,
                                      const sprax_problem *problem, sprax_matrix **m);

/* Whether `m` is such a factorisation, and found its matrix singular. */
bool spx_gathered_found_singular(const sprax_matrix *m);

#endif
