/* Cholesky factorisation by CHOLMOD (Chen, Davis, Hager and Rajamanickam 2008), of A or of -A. */
#include "solve/direct/factoriser.h"

#ifdef SPX_HAVE_SUITESPARSE

#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"
#include "solve/direct/order/elimination.h"
#include "solve/direct/suitesparse/common.h"

#include <math.h>

typedef struct {
    const spx_suitesparse *lib;
    sprax_type type;
    cholmod_common common;
    cholmod_sparse a; /* A^T, which is conj(A) */
    cholmod_factor *l;
    cholmod_dense *x, *y, *e; /* the solution and work arrays, kept between solves */
    double operations, entries, sign;
} cholesky;

static void destroy(void *self)
{
    cholesky *f = self;
    f->lib->cholmod_l_free_dense(&f->x, &f->common);
    f->lib->cholmod_l_free_dense(&f->y, &f->common);
    f->lib->cholmod_l_free_dense(&f->e, &f->common);
    f->lib->cholmod_l_free_factor(&f->l, &f->common);
    f->lib->cholmod_l_finish(&f->common);
    spx_free(f->a.i);
    spx_free(f);
}

/* CHOLMOD's own choice is minimum degree or else METIS, which is slow and seizes rand(). */
static sprax_status order_and_analyse(cholesky *f, const sprax_csr *a)
{
    SuiteSparse_long *order = spx_alloc(a->rows, sizeof *order);
    if (!order) return SPRAX_ERROR_MEMORY;
    spx_fill_graph graph;
    spx_elimination plan = {0};
    sprax_status status = spx_fill_graph_create(a, NULL, &graph);
    if (status == SPRAX_OK)
        status = spx_elimination_plan(&graph, spx_operation_weight(a->type), INFINITY, &plan);
    spx_fill_graph_free(&graph);
    if (status == SPRAX_OK) {
        for (int64_t k = 0; k < a->rows; k++) order[k] = plan.order[k];
        f->l = f->lib->cholmod_l_analyze_p(&f->a, order, NULL, 0, &f->common);
        if (!f->l) status = spx_cholmod_failure(&f->common);
    }
    spx_elimination_free(&plan);
    spx_free(order);
    return status;
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    if (!system->hermitian)
        return sprax_fail(SPRAX_ERROR_NUMERIC, "a Cholesky factorisation needs a Hermitian matrix");
    const spx_suitesparse *lib = NULL;
    SPX_TRY(spx_suitesparse_load(&lib));
    cholesky *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    f->lib = lib;
    f->type = system->a.type;
    spx_cholmod_start(lib, CHOLMOD_GIVEN, &f->common);
    f->common.final_ll = true; /* so that a pivot of the wrong sign always stops it */
    f->common.quick_return_if_not_posdef = true;
    SPX_TRY(spx_suitesparse_view(&system->a, &f->a));
    f->a.stype = 1;
    SPX_TRY(order_and_analyse(f, &system->a));
    f->entries = f->common.lnz;
    f->operations = cost->operations = f->common.fl * spx_operation_weight(f->type);
    cost->bytes = 1.5 * f->entries * (double)(sprax_type_size(f->type) + 2);
    return SPRAX_OK;
}

static void scale_by_sign(const cholesky *f, int64_t n, const void *x, void *y)
{
    const spx_vector_kernels *kernels = spx_kernels(&spx_vector_group, f->type);
    kernels->assign(n, f->sign, f->type, x, y);
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    cholesky *f = self;
    const sprax_csr *a = &system->a;
    const int64_t corner = spx_csr_find(a, 0, 0);
    f->sign = corner >= 0 && *(double *)spx_element(a->type, a->value, corner) < 0 ? -1 : 1;
    f->a.p = a->start;
    f->a.x = a->value;
    if (f->sign < 0) scale_by_sign(f, spx_csr_entries(a), a->value, a->value);
    const spx_blas_setting outer = spx_blas_enter(f->operations);
    f->lib->cholmod_l_factorize(&f->a, f->l, &f->common);
    spx_blas_leave(outer);
    if (f->sign < 0) scale_by_sign(f, spx_csr_entries(a), a->value, a->value);
    if (f->common.status == CHOLMOD_NOT_POSDEF)
        return sprax_fail(SPRAX_ERROR_NUMERIC,
                          "the matrix is not definite, so it has no Cholesky factor: try 'ldl'");
    if (f->common.status < CHOLMOD_OK) return spx_cholmod_failure(&f->common);
    *report = (spx_factor_report){
        .how = "Cholesky by CHOLMOD",
        .entries = (int64_t)f->entries,
        .singular = spx_pivot_is_noise(system, f->lib->cholmod_l_rcond(f->l, &f->common))};
    return SPRAX_OK;
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    (void)adjoint;
    cholesky *f = self;
    const size_t n = f->a.nrow;
    cholmod_dense right = {.nrow = n,
                           .ncol = 1,
                           .nzmax = n,
                           .d = n,
                           .x = b,
                           .xtype = f->a.xtype,
                           .dtype = CHOLMOD_DOUBLE};
    spx_conjugate_in_place(f->type, (int64_t)n, b);
    const spx_blas_setting outer = spx_blas_enter(0);
    const bool solved = f->lib->cholmod_l_solve2(CHOLMOD_A, f->l, &right, NULL, &f->x, NULL, &f->y,
                                                 &f->e, &f->common);
    spx_blas_leave(outer);
    if (!solved) return spx_cholmod_failure(&f->common);
    scale_by_sign(f, (int64_t)n, f->x->x, x);
    spx_conjugate_in_place(f->type, (int64_t)n, x);
    return SPRAX_OK;
}

const spx_factoriser spx_cholmod_factoriser = {analyse, factorise, solve, destroy, NULL};

#endif
