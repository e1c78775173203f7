/* Large entries onto the diagonal. */
#ifndef SPX_SOLVE_DIRECT_MATCHING_H
#define SPX_SOLVE_DIRECT_MATCHING_H

#include <sprax/plugin.h>

/* For a square matrix in double precision: putting row row_order[j] in place j nearly maximises
 * the product of the diagonal. Where no order fills the diagonal, as much of it as possible is.
 *
 * Unless NULL, the scales receive powers of two that bring those entries near 1 and leave no
 * other much larger; or ones, where there are no such scales in range. */
sprax_status spx_match_rows(const sprax_csr *a, int32_t *row_order, double *row_scale,
                            double *col_scale);

/* The share of rows whose diagonal entry is less than `ratio` times their largest, or absent. */
double spx_weak_diagonal_share(const sprax_csr *a, double ratio);

#endif
