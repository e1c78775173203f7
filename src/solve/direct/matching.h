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

/* Moving rows spoils a symmetric pattern, which costs more fill than other cures for gaps do. */
typedef enum {
    SPX_FULL_DIAGONAL,
    SPX_GAPS_IN_SYMMETRIC_PATTERN,
    SPX_HOLLOW, /* a symmetric pattern, with gaps nearly everywhere and long rows */
    SPX_GAPS_TO_MATCH
} spx_diagonal_state;

/* An entry far smaller than the rest of its row counts as a gap. */
sprax_status spx_inspect_diagonal(const sprax_csr *a, spx_diagonal_state *state);

#endif
