/* Square dense matrices, block-cyclic over a grid of ranks, and their LU factorisation by
 * ScaLAPACK. Calls are collective, as in ranks.h. Values are in single or double precision. */
#ifndef SPRAX_DENSE_H
#define SPRAX_DENSE_H

#include <sprax/lu.h>

typedef struct sprax_dense sprax_dense;

/* All zeros: write this rank's entries to its `values`. The block size and the grid are those of
 * lu_block and lu_grid, or else the model's choice. */
SPRAX_API sprax_status sprax_dense_create(const sprax_comm *comm, sprax_type type, int64_t order,
                                          const sprax_options *options, sprax_dense **d);

/* A copy of a matrix that the ranks of `comm` share, or that each holds whole. Extended precision
 * is rounded to double. */
SPRAX_API sprax_status sprax_dense_from_matrix(const sprax_comm *comm, const sprax_matrix *a,
                                               const sprax_options *options, sprax_dense **d);
SPRAX_API void sprax_dense_destroy(sprax_dense **d);

typedef struct {
    sprax_type type;
    sprax_lu_layout layout;
    /* This rank's place, or -1 and no entries where the grid leaves it out. */
    int grid_row, grid_col;
    int64_t rows, cols, stride; /* its entry (i, j) is values[i + j * stride] */
    void *values;
    double predicted_seconds; /* of the factorisation; NaN for other types than double */
    /* Once it is factorised: the time that took, and an estimate of the condition number after rows
     * and columns are scaled. */
    double seconds, condition;
    bool is_unstable; /* the factorisation failed by growth, which says nothing of the matrix */
} sprax_dense_info;

/* It lasts as long as the matrix. */
SPRAX_API const sprax_dense_info *sprax_dense_describe(const sprax_dense *d);

/* The global indices of this rank's row i and column j. */
SPRAX_API int64_t sprax_dense_global_row(const sprax_dense *d, int64_t i);
SPRAX_API int64_t sprax_dense_global_col(const sprax_dense *d, int64_t j);

/* y = op(A) x. The vectors may have any distribution or none, and any precision, and be complex
 * for a real matrix. y may be x. */
SPRAX_API sprax_status sprax_dense_multiply(const sprax_dense *d, sprax_transpose op,
                                            const sprax_vector *x, sprax_vector *y);

/* Replaces the entries by factors. A matrix that is singular to working precision gives
 * SPRAX_ERROR_NUMERIC, and can then only be destroyed. */
SPRAX_API sprax_status sprax_dense_factorise(sprax_dense *d);

/* Solves op(A) x = b, with vectors as in sprax_dense_multiply. It factorises first if need be. */
SPRAX_API sprax_status sprax_dense_solve(sprax_dense *d, sprax_transpose op, const sprax_vector *b,
                                         sprax_vector *x);

/* Replaces the entries, or the factors, by the entries of the inverse. */
SPRAX_API sprax_status sprax_dense_invert(sprax_dense *d);

#endif
