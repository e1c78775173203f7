/* The library's own view of dense matrices. */
#ifndef SPX_LINALG_DENSE_DENSE_H
#define SPX_LINALG_DENSE_DENSE_H

#include "base/blas.h"
#include "base/hash.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "linalg/dense/module.h"
#include "linalg/matrix.h"

#include <sprax/dense.h>

struct sprax_dense {
    sprax_dense_info info;
    sprax_comm *comm;
    sprax_options *options;
    const spx_scalapack *module;
    spx_blocks blocks; /* its grid is -1 on a rank that is left out */
    enum { SPX_ENTRIES, SPX_FACTORS, SPX_SPOILT } holds;
    /* The factors are those of R A C. Every rank has all of the diagonals R and C. */
    int *pivots;
    double *row_scale, *col_scale;
};

/* One public call, which is collective and follows the matrix's options. */
spx_scope spx_dense_begin(const sprax_dense *d);
sprax_status spx_dense_end(const sprax_dense *d, spx_scope outer, sprax_status status);

/* As sprax_dense_create, within a collective call, with a layout that is the same on all ranks. */
sprax_status spx_dense_lay_out(const sprax_comm *comm, sprax_type type,
                               const sprax_lu_layout *layout, const sprax_options *options,
                               sprax_dense **d);

/* The global index of a local one; the place that holds a global one; and its local index there. */
static inline int64_t spx_cyclic_global(int64_t local, int block, int place, int places)
{
    return (local / block * places + place) * block + local % block;
}

static inline int spx_cyclic_place(int64_t global, int block, int places)
{
    return (int)(global / block % places);
}

static inline int64_t spx_cyclic_local(int64_t global, int block, int places)
{
    return global / block / places * block + global % block;
}

/* The rank that holds an entry. */
static inline int spx_entry_rank(const sprax_lu_layout *l, int64_t i, int64_t j)
{
    const int row = spx_cyclic_place(i, l->block, l->p), col = spx_cyclic_place(j, l->block, l->q);
    return l->placement == SPRAX_ROW_WISE ? col * l->p + row : row * l->q + col;
}

/* A value from -1 to 1 that depends on the index alone. */
static inline double spx_dense_random(uint64_t index)
{
    return (double)(spx_scramble(index) >> 11) * 0x1p-52 - 1;
}

/* module.c */

sprax_status spx_scalapack_load(const sprax_comm *comm, const sprax_options *options,
                                const spx_scalapack **module);

/* Calls to the module go between these two. ScaLAPACK knows nothing of a rank that has failed, so
 * the ranks must pass spx_comm_check just before, with nothing that can fail in between. */
typedef struct {
    spx_blas_setting blas;
    int threads;
} spx_scalapack_turn;

spx_scalapack_turn spx_scalapack_enter(const sprax_dense *d);
void spx_scalapack_leave(const sprax_dense *d, spx_scalapack_turn turn);

/* columns.c: y = op(A) x while d holds entries, and y = op(A)^-1 x once it holds factors. Unless
 * `scaled`, A is the matrix R A C that was factorised. */
sprax_status spx_dense_apply(const sprax_dense *d, sprax_transpose op, bool scaled,
                             const sprax_vector *x, sprax_vector *y);

#endif
