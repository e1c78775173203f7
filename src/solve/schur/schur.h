/* The block Schur preconditioner for saddle points: what the solver sees of it besides its table.
 */
#ifndef SPX_SOLVE_SCHUR_SCHUR_H
#define SPX_SOLVE_SCHUR_SCHUR_H

#include <sprax/plugin.h>

/* Whether K has a main block and constraints on it. It takes about one pass over K. */
sprax_status spx_is_saddle_point(const sprax_csr *k, bool *is_saddle);

/* Whether a sample of the rows of a square K shows entries with k_ji = -conj(k_ij). */
bool spx_sample_is_skew(const sprax_csr *k);

/* The `schur` preconditioner for a matrix that follows the one `earlier` was made for, perhaps
 * with other constraints and so another size. It shares the main block's multigrid where that
 * still suits. `earlier` may be NULL, or any other preconditioner. */
sprax_status spx_schur_create_after(const sprax_matrix *earlier, const sprax_problem *problem,
                                    sprax_matrix **m);

#endif
