/* The built-in methods. Algorithm numbers are those of Saad, "Iterative methods for sparse linear
 * systems", second edition (2003), unless a file names another source. */
#ifndef SPX_SOLVE_KRYLOV_METHODS_H
#define SPX_SOLVE_KRYLOV_METHODS_H

#include <sprax/method.h>

#define METHOD(table) extern const sprax_method table;
#include "solve/krylov/methods.def"
#undef METHOD

/* beta = rho / rho_old, the weight of the old direction in the new. In the first iteration, where
 * rho_old is still sprax_known(0) and the direction unset, it is 0. */
static inline sprax_number spx_direction_weight(sprax_iteration *it, sprax_number rho,
                                                sprax_number rho_old)
{
    return rho_old.slot == 0 ? sprax_known(0) : sprax_step_ratio(it, rho, rho_old);
}

#endif
