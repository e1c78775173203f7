/* Running across ranks: communicators, distributions, and vectors and matrices shared among ranks.
 *
 * Every call that takes a communicator, or a handle made on one, is collective: all ranks make it,
 * in the same order, one thread at a time. Queries and _destroy are not, but for the last one of a
 * communicator. Where a collective call fails on one rank it fails on all, with the same status and
 * message, and the handles stay usable.
 *
 * The element-wise operations of vector.h, views and accesses send nothing, and so fail only on the
 * rank where they go wrong: pass such a status to sprax_comm_agree.
 *
 * Such vectors and matrices work with the calls of vector.h, matrix.h and solver.h. Their sizes are
 * global, and sprax_vector_access gives this rank's rows. mpi.h makes a communicator from MPI's. */
#ifndef SPRAX_RANKS_H
#define SPRAX_RANKS_H

#include <sprax/matrix.h>

/* Communicators. Whatever is made on one keeps it alive. */

typedef struct sprax_comm sprax_comm;

/* This process alone. */
SPRAX_API const sprax_comm *sprax_comm_self(void);

/* All the ranks that a launcher such as mpiexec started, or this process alone where none did. It
 * loads the MPI adapter and, unless the program has, starts MPI, which then ends with the process.
 */
SPRAX_API sprax_status sprax_comm_world(const sprax_options *options, sprax_comm **comm);

/* A duplicate of the MPI communicator with this Fortran handle (mpi4py's comm.py2f()). It loads
 * the adapter for the MPI library that is running. */
SPRAX_API sprax_status sprax_comm_from_handle(int handle, const sprax_options *options,
                                              sprax_comm **comm);
SPRAX_API void sprax_comm_destroy(sprax_comm **comm);

SPRAX_API int sprax_comm_rank(const sprax_comm *comm);
SPRAX_API int sprax_comm_size(const sprax_comm *comm);

/* Gives every rank the status and message of the first rank that failed, or SPRAX_OK. A rank whose
 * own work failed calls it in place of its next collective call, which then fails on the others. */
SPRAX_API sprax_status sprax_comm_agree(const sprax_comm *comm, sprax_status status);

typedef enum { SPRAX_SUM, SPRAX_MAX, SPRAX_MIN } sprax_reduction;

/* Replaces each value by its reduction over the ranks. */
SPRAX_API sprax_status sprax_comm_reduce(const sprax_comm *comm, sprax_reduction how, int count,
                                         double *values);

/* Distributions: which rank owns each of the indices 0 to n - 1, and in what local order. */

typedef struct sprax_distribution sprax_distribution;

/* Consecutive blocks of ceil(n / ranks) indices. */
SPRAX_API sprax_status sprax_distribution_block(const sprax_comm *comm, int64_t n,
                                                sprax_distribution **d);

/* Index i on rank floor(i / chunk) mod ranks: cyclic for a chunk of 1, else block-cyclic. */
SPRAX_API sprax_status sprax_distribution_cyclic(const sprax_comm *comm, int64_t n, int64_t chunk,
                                                 sprax_distribution **d);

/* Consecutive blocks, of the size that each rank gives. */
SPRAX_API sprax_status sprax_distribution_sized(const sprax_comm *comm, int64_t count,
                                                sprax_distribution **d);

/* Each rank's own indices, in its own order. Together they are 0 to n - 1, each once. */
SPRAX_API sprax_status sprax_distribution_indexed(const sprax_comm *comm, int64_t count,
                                                  const int64_t *indices, sprax_distribution **d);

/* Each index that this rank has in `from` goes to the rank that `owner` names for it. Ranks keep
 * their indices in ascending order. */
SPRAX_API sprax_status sprax_distribution_by_owner(const sprax_distribution *from, const int *owner,
                                                   sprax_distribution **d);

/* Every rank holds every index. */
SPRAX_API sprax_status sprax_distribution_replicated(const sprax_comm *comm, int64_t n,
                                                     sprax_distribution **d);

/* Another reference, which is destroyed like the first. Not collective. */
SPRAX_API sprax_distribution *sprax_distribution_retain(const sprax_distribution *d);

/* Whatever is made on a distribution keeps it alive. */
SPRAX_API void sprax_distribution_destroy(sprax_distribution **d);

SPRAX_API const sprax_comm *sprax_distribution_comm(const sprax_distribution *d);
SPRAX_API int64_t sprax_distribution_size(const sprax_distribution *d);
SPRAX_API int64_t sprax_distribution_owned(const sprax_distribution *d); /* by this rank */

/* "block", "cyclic", "block-cyclic", "general block", "index set" or "replicated". */
SPRAX_API const char *sprax_distribution_kind(const sprax_distribution *d);

/* The global index of this rank's index `local`; and the reverse, -1 where another rank owns it. */
SPRAX_API int64_t sprax_distribution_to_global(const sprax_distribution *d, int64_t local);
SPRAX_API int64_t sprax_distribution_to_local(const sprax_distribution *d, int64_t global);

/* The rank that owns each of these indices. Collective. */
SPRAX_API sprax_status sprax_distribution_owners(const sprax_distribution *d, int64_t count,
                                                 const int64_t *indices, int *owner);

/* Vectors. */

/* From this rank's rows of each column, or all zeros where `values` is NULL. */
SPRAX_API sprax_status sprax_vector_from_local(sprax_type type, const sprax_distribution *rows,
                                               int64_t columns, const void *values,
                                               sprax_ownership how, sprax_vector **x);

/* Adds values[k] to row rows[k] of a column, whichever rank owns that row. */
SPRAX_API sprax_status sprax_vector_add_entries(int64_t count, const int64_t *rows,
                                                const void *values, int64_t column,
                                                sprax_vector *x);

/* A copy on another distribution. A vector that has none counts as replicated, and a NULL `rows`
 * gives every rank such a vector. */
SPRAX_API sprax_status sprax_vector_redistribute(const sprax_vector *x,
                                                 const sprax_distribution *rows, sprax_vector **y);

/* NULL for a vector of one process. It lasts as long as the vector. */
SPRAX_API const sprax_distribution *sprax_vector_distribution(const sprax_vector *x);

/* Matrices. Their rows are shared out by one distribution, and the vectors that they multiply by
 * another; a NULL `cols` stands for `rows` where the matrix is square, and else for blocks. */

/* Indices in the arrays are global. SPRAX_CSR holds this rank's rows in their local order, so its
 * `rows` is their count. SPRAX_TRIPLETS and SPRAX_CSC have the whole matrix's shape and may hold
 * entries of any row, which go to their owners and add up. sprax_matrix_update takes the same. Both
 * copy the arrays. */
SPRAX_API sprax_status sprax_matrix_from_local(const sprax_arrays *arrays,
                                               const sprax_distribution *rows,
                                               const sprax_distribution *cols,
                                               const sprax_options *options, sprax_matrix **a);

/* An operator whose `apply` takes and gives vectors of these distributions. */
SPRAX_API sprax_status sprax_matrix_from_local_operator(const sprax_operator *op,
                                                        const sprax_distribution *rows,
                                                        const sprax_distribution *cols,
                                                        const sprax_options *options,
                                                        sprax_matrix **a);

/* A copy on other distributions. A matrix that has none counts as replicated, and a NULL `rows`
 * gives every rank such a matrix. */
SPRAX_API sprax_status sprax_matrix_redistribute(const sprax_matrix *a,
                                                 const sprax_distribution *rows,
                                                 const sprax_distribution *cols, sprax_matrix **b);

/* The entries in this rank's rows. */
SPRAX_API int64_t sprax_matrix_local_entries(const sprax_matrix *a);

/* Copies this rank's rows, in their local order, to CSR arrays with room for an offset a row and
 * one more, and for sprax_matrix_local_entries entries. Columns are global, and ascend in each row
 * where they are distributed in blocks. Collective. */
SPRAX_API sprax_status sprax_matrix_local_rows(const sprax_matrix *a, int64_t *start, int64_t *col,
                                               void *values);

/* NULL for a matrix of one process. They last as long as the matrix. */
SPRAX_API const sprax_distribution *sprax_matrix_row_distribution(const sprax_matrix *a);
SPRAX_API const sprax_distribution *sprax_matrix_col_distribution(const sprax_matrix *a);

#endif
