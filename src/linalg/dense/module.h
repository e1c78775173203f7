/* Between the library and a ScaLAPACK module. Only the ranks of a grid call with its matrices, and
 * one thread at a time, since the BLACS keep global state. */
#ifndef SPX_LINALG_DENSE_MODULE_H
#define SPX_LINALG_DENSE_MODULE_H

#include <sprax/lu.h>

/* A rank's part of a block-cyclic matrix whose first block is at the grid's first place. */
typedef struct {
    sprax_type type;
    int grid, rows, cols, block, stride;
    void *values;
} spx_blocks;

typedef struct {
    const char *version;
    /* Collective on the communicator with this Fortran handle, or for NULL on this process alone.
     * It returns what stands in the way, or NULL. Ranks beyond the grid get -1. */
    const char *(*open_grid)(const int *handle, const sprax_lu_layout *layout, int *grid);
    void (*close_grid)(int grid);

    /* For a BLAS that does not follow OpenMP's setting. Returns what undoes it. */
    int (*set_threads)(int threads);
    const char *(*kernels)(void); /* the processor that OpenBLAS takes this for, or NULL */

    /* `pivots` has room for the local rows and a block more. Returns the first zero pivot's
     * column from 1, or 0. */
    int (*factorise)(const spx_blocks *a, int *pivots);
    void (*solve)(const spx_blocks *a, const int *pivots, sprax_transpose op, const spx_blocks *b);
    void (*multiply)(const spx_blocks *a, sprax_transpose op, const spx_blocks *x,
                     const spx_blocks *y);
    void (*invert)(const spx_blocks *a, const int *pivots, void *work, int work_count, int *indices,
                   int index_count);

    /* The first panels of `factorise` for real doubles. ends[k][s] is when this rank ended step s
     * of panel k, in seconds from a barrier. */
    void (*time_steps)(const spx_blocks *a, int *pivots, int panels,
                       double (*ends)[SPRAX_LU_STEPS]);
} spx_scalapack;

#endif
