/* For programs that use MPI themselves. They link libsprax and their own MPI, as with mpicc. */
#ifndef SPRAX_MPI_H
#define SPRAX_MPI_H

#include <mpi.h>
#include <sprax/sprax.h>

/* Collective. sprax works on a duplicate, so its messages never meet the caller's. */
static inline sprax_status sprax_comm_from_mpi(MPI_Comm mpi, const sprax_options *options,
                                               sprax_comm **comm)
{
    int started = 0, ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return sprax_comm_from_handle(started && !ended ? (int)MPI_Comm_c2f(mpi) : 0, options, comm);
}

#endif
