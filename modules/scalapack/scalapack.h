/* What the module's files share. ScaLAPACK installs no header, so its routines are declared here.
 * Those written in Fortran take the lengths of their strings last. */
#ifndef SPX_SCALAPACK_H
#define SPX_SCALAPACK_H

#include "linalg/dense/module.h"

#include <mpi.h>

int Csys2blacs_handle(MPI_Comm comm);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int *grid, const char *order, int rows, int cols);
void Cblacs_gridexit(int grid);
void Cblacs_barrier(int grid, const char *scope);

/* A matrix from its entry (i, j) on, which count from 1. */
#define SUBMATRIX(a) void *a, const int *i##a, const int *j##a, const int *a##_descriptor

typedef void getrf(const int *m, const int *n, SUBMATRIX(a), int *pivots, int *info);
typedef void getrs(const char *op, const int *n, const int *columns, SUBMATRIX(a),
                   const int *pivots, SUBMATRIX(b), int *info, size_t op_length);
typedef void getri(const int *n, SUBMATRIX(a), const int *pivots, void *work, const int *work_count,
                   int *indices, const int *index_count, int *info);
typedef void gemm(const char *op_a, const char *op_b, const int *m, const int *n, const int *k,
                  const void *alpha, SUBMATRIX(a), SUBMATRIX(b), const void *beta, SUBMATRIX(c));

getrf psgetrf_, pdgetrf_, pcgetrf_, pzgetrf_, pdgetf2_;
getrs psgetrs_, pdgetrs_, pcgetrs_, pzgetrs_;
getri psgetri_, pdgetri_, pcgetri_, pzgetri_;
gemm psgemm_, pdgemm_, pcgemm_, pzgemm_;

void pdlaswp_(const char *direction, const char *what, const int *n, SUBMATRIX(a), const int *first,
              const int *last, const int *pivots, size_t direction_length, size_t what_length);
void pdtrsm_(const char *side, const char *triangle, const char *op, const char *diagonal,
             const int *m, const int *n, const void *alpha, SUBMATRIX(a), SUBMATRIX(b));
void pb_topget_(const int *grid, const char *op, const char *scope, char *topology);
void pb_topset_(const int *grid, const char *op, const char *scope, const char *topology);

typedef struct {
    int of[9];
} descriptor;

static inline descriptor describe(const spx_blocks *a)
{
    return (descriptor){{1, a->grid, a->rows, a->cols, a->block, a->block, 0, 0, a->stride}};
}

/* grid.c */
const char *spx_open_grid(const int *handle, const sprax_lu_layout *layout, int *grid);
void spx_close_grid(int grid);

/* steps.c */
void spx_time_steps(const spx_blocks *a, int *pivots, int panels, double (*ends)[SPRAX_LU_STEPS]);

#endif
