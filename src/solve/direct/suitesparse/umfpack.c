/* LU by UMFPACK (Davis 2004). It factorises A^T, whose columns are A's rows. */
#include "solve/direct/factoriser.h"

#ifdef SPX_HAVE_SUITESPARSE

#include "base/memory.h"
#include "base/status.h"
#include "solve/direct/suitesparse/common.h"

typedef struct {
    const spx_suitesparse *lib;
    sprax_type type;
    cholmod_sparse a;
    double control[UMFPACK_CONTROL], info[UMFPACK_INFO], operations;
    void *symbolic, *numeric, *work;
    SuiteSparse_long *index_work;
} umfpack;

static void free_numeric(umfpack *f)
{
    (f->type == SPRAX_DOUBLE ? f->lib->umfpack_dl_free_numeric
                             : f->lib->umfpack_zl_free_numeric)(&f->numeric);
}

static void destroy(void *self)
{
    umfpack *f = self;
    free_numeric(f);
    (f->type == SPRAX_DOUBLE ? f->lib->umfpack_dl_free_symbolic
                             : f->lib->umfpack_zl_free_symbolic)(&f->symbolic);
    spx_free(f->a.i);
    spx_free(f->work);
    spx_free(f->index_work);
    spx_free(f);
}

static sprax_status outcome(const umfpack *f)
{
    const int status = (int)f->info[UMFPACK_STATUS];
    if (status == UMFPACK_OK) return SPRAX_OK;
    if (status == UMFPACK_WARNING_singular_matrix) return spx_fail_singular("UMFPACK");
    if (status == UMFPACK_ERROR_out_of_memory) return spx_fail_memory();
    return sprax_fail(SPRAX_ERROR_NUMERIC, "UMFPACK failed with status %d", status);
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    const int64_t n = system->a.rows;
    const spx_suitesparse *lib = NULL;
    SPX_TRY(spx_suitesparse_load(&lib));
    umfpack *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    f->lib = lib;
    f->type = system->a.type;
    f->work = spx_alloc(4 * n, sizeof(double));
    f->index_work = spx_alloc(n, sizeof *f->index_work);
    if (!f->work || !f->index_work) return SPRAX_ERROR_MEMORY;
    SPX_TRY(spx_suitesparse_view(&system->a, &f->a));
    f->lib->umfpack_dl_defaults(f->control);
    f->control[UMFPACK_IRSTEP] = 0;
    f->control[UMFPACK_ORDERING] = UMFPACK_ORDERING_AMD;
    if (f->type == SPRAX_DOUBLE)
        f->lib->umfpack_dl_symbolic(n, n, f->a.p, f->a.i, f->a.x, &f->symbolic, f->control,
                                    f->info);
    else
        f->lib->umfpack_zl_symbolic(n, n, f->a.p, f->a.i, f->a.x, NULL, &f->symbolic, f->control,
                                    f->info);
    SPX_TRY(outcome(f));
    /* The general estimates are upper bounds, and far too high where pivots stay on the diagonal.
     */
    const bool on_diagonal = f->info[UMFPACK_STRATEGY_USED] == UMFPACK_STRATEGY_SYMMETRIC;
    f->operations = f->info[on_diagonal ? UMFPACK_SYMMETRIC_FLOPS : UMFPACK_FLOPS_ESTIMATE];
    cost->operations = f->operations;
    cost->bytes = on_diagonal
                      ? 2 * f->info[UMFPACK_SYMMETRIC_LUNZ] * (double)sprax_type_size(f->type)
                      : f->info[UMFPACK_PEAK_MEMORY_ESTIMATE] * f->info[UMFPACK_SIZE_OF_UNIT];
    return SPRAX_OK;
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    umfpack *f = self;
    f->a.p = system->a.start;
    f->a.x = system->a.value;
    free_numeric(f);
    const spx_blas_setting outer = spx_blas_enter(f->operations);
    if (f->type == SPRAX_DOUBLE)
        f->lib->umfpack_dl_numeric(f->a.p, f->a.i, f->a.x, f->symbolic, &f->numeric, f->control,
                                   f->info);
    else
        f->lib->umfpack_zl_numeric(f->a.p, f->a.i, f->a.x, NULL, f->symbolic, &f->numeric,
                                   f->control, f->info);
    spx_blas_leave(outer);
    *report = (spx_factor_report){.how = "LU by UMFPACK",
                                  .entries = (int64_t)(f->info[UMFPACK_LNZ] + f->info[UMFPACK_UNZ]),
                                  .singular = spx_pivot_is_noise(system, f->info[UMFPACK_RCOND])};
    return outcome(f);
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    umfpack *f = self;
    const int64_t n = (int64_t)f->a.nrow;
    const int which = adjoint ? UMFPACK_A : UMFPACK_Aat;
    if (adjoint) spx_conjugate_in_place(f->type, n, b);
    if (f->type == SPRAX_DOUBLE)
        f->lib->umfpack_dl_wsolve(which, NULL, NULL, NULL, x, b, f->numeric, f->control, f->info,
                                  f->index_work, f->work);
    else
        f->lib->umfpack_zl_wsolve(which, NULL, NULL, NULL, NULL, x, NULL, b, NULL, f->numeric,
                                  f->control, f->info, f->index_work, f->work);
    if (adjoint) spx_conjugate_in_place(f->type, n, x);
    return outcome(f);
}

const spx_factoriser spx_umfpack_factoriser = {analyse, factorise, solve, destroy, NULL};

#endif
