#include "solve/precond/columns.h"

#include "base/memory.h"
#include "base/status.h"
#include "kernel/vector_kernels.h"
#include "solve/precond/rows_kernels.h"
#include "solve/ranks/rows.h"

#include <math.h>

static long double largest_entry(const sprax_csr *a)
{
    const spx_vector_kernels *kernels = spx_kernels(&spx_vector_group, a->type);
    return kernels->largest(spx_csr_entries(a), a->value);
}

static sprax_status add_other_ranks(const sprax_matrix *a, long double unit, void *squares)
{
    const spx_rows_kernels *kernels = spx_kernels(&spx_rows_group, a->type);
    void *ghosts = spx_alloc(spx_halo_csr(a)->cols, sprax_type_size(a->type));
    if (!ghosts) return SPRAX_ERROR_MEMORY;
    kernels->column_squares(spx_halo_csr(a), unit, ghosts);
    const sprax_status status = spx_add_to_owners(a->shared->exchange, a->type, ghosts, squares);
    spx_free(ghosts);
    return status;
}

sprax_status spx_invert_column_norms(const sprax_matrix *a, void *d, double *spread)
{
    const spx_rows_kernels *kernels = spx_kernels(&spx_rows_group, a->type);
    long double unit = largest_entry(spx_local_csr(a)), least = INFINITY, most = 0;
    if (a->shared) unit = fmaxl(unit, largest_entry(spx_halo_csr(a)));
    SPX_TRY(spx_comm_reduce(a->rows.comm, SPRAX_MAX, 1, &unit));
    kernels->column_squares(spx_local_csr(a), unit, d);
    if (a->shared) SPX_TRY(add_other_ranks(a, unit, d));
    kernels->invert_roots(a->cols.local, unit, d, &least, &most);
    SPX_TRY(spx_comm_reduce(a->rows.comm, SPRAX_MIN, 1, &least));
    SPX_TRY(spx_comm_reduce(a->rows.comm, SPRAX_MAX, 1, &most));
    *spread = (double)(most / least);
    return SPRAX_OK;
}
