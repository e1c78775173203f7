/* The block Schur preconditioner for saddle points: what the solver sees of it besides its table.
 */
#ifndef SPX_SOLVE_SCHUR_SCHUR_H
#define SPX_SOLVE_SCHUR_SCHUR_H

#include <sprax/plugin.h>

/* Whether K has a main block and constraints on it. It takes about one pass over K. Collective. */
sprax_status spx_is_saddle_point(const sprax_matrix *k, bool *is_saddle);

/* Whether a sample of the rows of a square K shows entries with k_ji = -conj(k_ij). */
bool spx_sample_is_skew(const sprax_csr *k);

#endif
