#include "comm/comm.h"

static sprax_status reduce_alone(const spx_comm *comm, spx_reduction how, int count,
                                 long double *values) // NOLINT(readability-non-const-parameter)
{
    (void)comm, (void)how, (void)count, (void)values;
    return SPRAX_OK;
}

const spx_comm *spx_comm_serial(void)
{
    static const spx_comm serial = {.rank = 0, .size = 1, .all_reduce = reduce_alone};
    return &serial;
}

sprax_status spx_comm_sum(const spx_comm *comm, int count, sprax_scalar *values)
{
    return comm->all_reduce(comm, SPX_REDUCE_SUM, 2 * count, (long double *)values);
}

spx_distribution spx_distribution_serial(int64_t n)
{
    return (spx_distribution){spx_comm_serial(), n, n};
}
