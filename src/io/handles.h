/* From what was read to a matrix or vector. With a communicator, each rank has read its block of
 * rows, and gets those that the options ask for. What was read is used up. */
#ifndef SPX_IO_HANDLES_H
#define SPX_IO_HANDLES_H

#include "io/reading.h"

sprax_status spx_hand_over_sparse(const sprax_comm *comm, const sprax_options *options,
                                  sprax_csr *sparse, sprax_matrix **a);
sprax_status spx_hand_over_dense(const sprax_comm *comm, const sprax_options *options,
                                 spx_dense *dense, sprax_vector **x);

#endif
