/* LU by KLU (Davis and Palamadai Natarajan 2010), for matrices with little fill. It factorises A^T,
 * whose columns are A's rows. */
#include "solve/direct/factoriser.h"

#ifdef SPX_HAVE_SUITESPARSE

#include "base/memory.h"
#include "base/status.h"
#include "solve/direct/suitesparse/common.h"

#include <klu.h>
#include <string.h>

typedef struct {
    sprax_type type;
    cholmod_sparse a;
    klu_l_common common;
    klu_l_symbolic *symbolic;
    klu_l_numeric *numeric;
} klu;

static void destroy(void *self)
{
    klu *f = self;
    if (f->numeric)
        (f->type == SPRAX_DOUBLE ? klu_l_free_numeric : klu_zl_free_numeric)(&f->numeric,
                                                                             &f->common);
    klu_l_free_symbolic(&f->symbolic, &f->common);
    spx_free(f->a.i);
    spx_free(f);
}

static sprax_status failure(const klu *f)
{
    if (f->common.status == KLU_SINGULAR) return spx_fail_singular("KLU");
    return spx_fail_memory();
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    klu *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    f->type = system->a.type;
    klu_l_defaults(&f->common);
    f->common.scale = -1;   /* it is scaled and checked already */
    f->common.maxwork = 20; /* passes over the matrix in search of a block triangular form */
    SPX_TRY(spx_suitesparse_view(&system->a, &f->a));
    f->symbolic = klu_l_analyze(system->a.rows, f->a.p, f->a.i, &f->common);
    if (!f->symbolic) return failure(f);
    cost->operations = f->symbolic->est_flops * spx_operation_weight(f->type);
    cost->bytes = 2 * (f->symbolic->lnz + f->symbolic->unz) *
                  (double)(sprax_type_size(f->type) + sizeof(int64_t));
    return SPRAX_OK;
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    klu *f = self;
    const bool is_real = f->type == SPRAX_DOUBLE;
    f->a.p = system->a.start;
    f->common.tol = system->threshold;
    if (f->numeric) (is_real ? klu_l_free_numeric : klu_zl_free_numeric)(&f->numeric, &f->common);
    f->numeric = (is_real ? klu_l_factor : klu_zl_factor)(f->a.p, f->a.i, system->a.value,
                                                          f->symbolic, &f->common);
    if (!f->numeric) return failure(f);
    (is_real ? klu_l_rcond : klu_zl_rcond)(f->symbolic, f->numeric, &f->common);
    *report = (spx_factor_report){.how = "LU by KLU",
                                  .entries = f->numeric->lnz + f->numeric->unz + f->numeric->nzoff,
                                  .singular = spx_pivot_is_noise(system, f->common.rcond),
                                  .doubtful = true};
    return SPRAX_OK;
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    klu *f = self;
    const int64_t n = (int64_t)f->a.nrow;
    memcpy(x, b, (size_t)n * sprax_type_size(f->type));
    if (f->type == SPRAX_DOUBLE) {
        (adjoint ? klu_l_solve : klu_l_tsolve)(f->symbolic, f->numeric, n, 1, x, &f->common);
    } else if (adjoint) {
        spx_conjugate_in_place(f->type, n, x);
        klu_zl_solve(f->symbolic, f->numeric, n, 1, x, &f->common);
        spx_conjugate_in_place(f->type, n, x);
    } else {
        klu_zl_tsolve(f->symbolic, f->numeric, n, 1, x, false, &f->common);
    }
    return SPRAX_OK;
}

const spx_factoriser spx_klu_factoriser = {analyse, factorise, solve, destroy, NULL};

#endif
