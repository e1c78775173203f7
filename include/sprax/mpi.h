/* For programs that use MPI themselves. Link the adapter of your MPI library: sprax::mpi in CMake,
 * or sprax-mpi in pkg-config. */
#ifndef SPRAX_MPI_H
#define SPRAX_MPI_H

#include <mpi.h>
#include <sprax/sprax.h>

/* Collective. sprax works on a duplicate, so its messages never meet the caller's. Destroy it, and
 * whatever was made on it, before MPI_Finalize or not at all. */
SPRAX_API sprax_status sprax_comm_from_mpi(MPI_Comm mpi, const sprax_options *options,
                                           sprax_comm **comm);

#endif
