/* Communicators and distributions. Every sum over a vector passes through its communicator, so
 * code written on vectors is the same on one process and on many. */
#ifndef SPX_COMM_COMM_H
#define SPX_COMM_COMM_H

#include <sprax/core.h>

typedef enum { SPX_REDUCE_SUM, SPX_REDUCE_MAX } spx_reduction;

typedef struct spx_comm {
    int rank, size;
    /* Collective: replaces each value by its reduction over the ranks. */
    sprax_status (*all_reduce)(const struct spx_comm *comm, spx_reduction how, int count,
                               long double *values);
} spx_comm;

const spx_comm *spx_comm_serial(void);

/* Sums complex values over the ranks. */
sprax_status spx_comm_sum(const spx_comm *comm, int count, sprax_scalar *values);

/* How `global` indices are shared among a communicator's ranks. */
typedef struct {
    const spx_comm *comm;
    int64_t global, local;
} spx_distribution;

/* All of them on this process. */
spx_distribution spx_distribution_serial(int64_t n);

#endif
