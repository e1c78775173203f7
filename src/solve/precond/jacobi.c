/* The Jacobi preconditioner: M is the diagonal of A. For least squares it is the norms of the
 * columns, whose squares are the diagonal of the normal equations. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "solve/precond/columns.h"
#include "solve/precond/rows_kernels.h"
#include "solve/preconditioner.h"
#include "solve/ranks/rows.h"

#include <inttypes.h>

typedef struct {
    const spx_rows_kernels *kernels;
    const sprax_csr *a, *halo;
    void *d;
    int64_t bad_row[SPX_MAX_THREADS]; /* by part; -1 for none */
} inversion;

static void invert_part(void *data, spx_part part)
{
    inversion *job = data;
    const int64_t row =
        job->kernels->invert_diagonal(job->a, job->halo, part.begin, part.end, job->d);
    job->bad_row[part.index] = row < part.end ? row : -1;
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    const sprax_csr *a = spx_local_csr(problem->a);
    spx_accesses open = {0};
    inversion job = {spx_kernels(&spx_rows_group, a->type),
                     a,
                     spx_halo_csr(problem->a),
                     spx_open(&open, self, SPRAX_WRITE_ONLY),
                     {0}};
    if (problem->a->rows.global != problem->a->cols.global) {
        double spread = 0;
        if (open.status == SPRAX_OK)
            open.status = spx_invert_column_norms(problem->a, job.d, &spread);
        return spx_close(&open);
    }
    const int parts = spx_parts_for(spx_csr_entries(a));
    if (open.status == SPRAX_OK) spx_parallel_for(parts, a->rows, invert_part, &job);
    SPX_TRY(spx_close(&open));
    for (int part = 0; part < parts; part++) {
        const int64_t row = job.bad_row[part];
        if (row >= 0)
            return sprax_fail(SPRAX_ERROR_NUMERIC,
                              "jacobi: the diagonal entry of row %" PRId64 " is zero or too small",
                              spx_row_name(problem, row));
    }
    return SPRAX_OK;
}

static void destroy(void *self)
{
    sprax_vector *d = self;
    sprax_vector_destroy(&d);
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    sprax_vector *d = NULL;
    SPX_TRY(spx_matrix_input(problem->a, SPRAX_NO_TRANSPOSE, &d));
    *self = d;
    return refresh(d, problem);
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    if (op != SPRAX_ADJOINT || !sprax_type_is_complex(r->type))
        return sprax_vector_multiply(self, r, z);
    SPX_TRY(spx_vector_conjugate(self, z));
    return sprax_vector_multiply(z, r, z);
}

const sprax_preconditioner spx_jacobi = {.name = "jacobi",
                                         .light = true,
                                         .on_device = true,
                                         .across_ranks = true,
                                         .scales_columns = true,
                                         .create = create,
                                         .apply = apply,
                                         .refresh = refresh,
                                         .destroy = destroy};
