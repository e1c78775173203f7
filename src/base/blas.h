/* The threads of a BLAS that is built on OpenMP. */
#ifndef SPX_BASE_BLAS_H
#define SPX_BASE_BLAS_H

/* Between these two calls, OpenMP regions that this thread starts in BLAS get the scope's threads,
 * or one if the work is too small to share. */
typedef struct {
    int threads, levels;
} spx_blas_setting;

spx_blas_setting spx_blas_enter(double operations);
void spx_blas_leave(spx_blas_setting outer);

#endif
