/* Rank-revealing sparse QR by SuiteSparseQR (Davis 2011).
 *
 * It factorises the tall one of A^T and A: M E = Q [R S; 0 0]. That gives a least-squares solution;
 * taking away its part in the null space, which [R^-1 S; -I] spans, gives the shortest one. That
 * basis is dense, so the step is left out where it would cost far more than the factorisation.
 *
 * The rank comes from dropping short columns (Heath 1982), which can leave R all but singular. The
 * damped variant factorises M with a tiny multiple of I below it, and cannot fail that way. */
#include "solve/direct/factoriser.h"

#ifdef SPX_HAVE_SUITESPARSE

#include "base/memory.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"
#include "solve/direct/dense_kernels.h"
#include "solve/direct/frame.h"
#include "solve/direct/suitesparse/columns_kernels.h"
#include "solve/direct/suitesparse/common.h"

#include <string.h>

typedef struct {
    const spx_suitesparse *lib;
    sprax_type type;
    bool transposed; /* M = A^T */
    int64_t m, n, rank;
    int64_t height; /* m, and n more when damped */
    double damping;
    void *work;
    double operations;
    int32_t *fill_order, *col_order, *row_place; /* E before and after dead columns go last */
    int32_t *stored_as;                          /* where `r` holds each column of [R S] */
    cholmod_common common;
    cholmod_sparse *r, *h;
    cholmod_dense *tau;
    spx_dense_qr null_space;
} qr;

static void free_factors(qr *f)
{
    f->lib->cholmod_l_free_sparse(&f->r, &f->common);
    f->lib->cholmod_l_free_sparse(&f->h, &f->common);
    f->lib->cholmod_l_free_dense(&f->tau, &f->common);
    spx_free(f->null_space.a);
    spx_free(f->null_space.tau);
    f->null_space = (spx_dense_qr){0};
}

static void destroy(void *self)
{
    qr *f = self;
    free_factors(f);
    f->lib->cholmod_l_finish(&f->common);
    spx_free(f->fill_order);
    spx_free(f->col_order);
    spx_free(f->row_place);
    spx_free(f->stored_as);
    spx_free(f->work);
    spx_free(f);
}

/* R has the pattern of the Cholesky factor of M^H M, whose analysis needs only M^T. */
static sprax_status order_columns(qr *f, const sprax_csr *m, spx_direct_cost *cost)
{
    cholmod_sparse view;
    SPX_TRY(spx_suitesparse_view(m, &view));
    f->common.supernodal = CHOLMOD_SIMPLICIAL;
    cholmod_factor *l = f->lib->cholmod_l_analyze(&view, &f->common);
    f->common.supernodal = CHOLMOD_AUTO;
    spx_free(view.i);
    if (!l) return spx_cholmod_failure(&f->common);
    for (int64_t j = 0; j < f->n; j++) f->fill_order[j] = (int32_t)((SuiteSparse_long *)l->Perm)[j];
    f->lib->cholmod_l_free_factor(&l, &f->common);
    const double height = 1 + (double)f->height / (double)f->n;
    f->operations = cost->operations = 2 * height * f->common.fl * spx_operation_weight(f->type);
    cost->bytes = 2 * height * f->common.lnz * (double)(sprax_type_size(f->type) + 4);
    return SPRAX_OK;
}

static sprax_status analyse(const spx_system *system, double damping, void **self,
                            spx_direct_cost *cost)
{
    const sprax_csr *a = &system->a;
    const spx_suitesparse *lib = NULL;
    SPX_TRY(spx_suitesparse_load(&lib));
    qr *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    f->lib = lib;
    spx_cholmod_start(lib, CHOLMOD_COLAMD, &f->common);
    f->type = a->type;
    f->transposed = a->rows < a->cols;
    f->m = spx_max(a->rows, a->cols);
    f->n = spx_min(a->rows, a->cols);
    f->fill_order = spx_alloc(f->n, sizeof(int32_t));
    f->col_order = spx_alloc(f->n, sizeof(int32_t));
    f->damping = damping;
    f->height = f->m + (damping > 0 ? f->n : 0);
    f->row_place = spx_alloc(f->height, sizeof(int32_t));
    f->work = spx_alloc(f->height, sprax_type_size(f->type));
    f->stored_as = spx_alloc(f->n, sizeof(int32_t));
    if (!f->work || !f->stored_as || !f->fill_order || !f->col_order || !f->row_place)
        return SPRAX_ERROR_MEMORY;
    if (!f->transposed) return order_columns(f, a, cost);
    sprax_csr m;
    SPX_TRY(spx_csr_transpose(a, false, &m));
    const sprax_status status = order_columns(f, &m, cost);
    spx_csr_free(&m);
    return status;
}

static sprax_status analyse_plain(const spx_system *system, void **self, spx_direct_cost *cost)
{
    return analyse(system, 0, self, cost);
}

/* A consistent system is left a residual of at most the damping; an inconsistent one gets rounding
 * errors over its square in x. This value keeps both harmless. */
static sprax_status analyse_damped(const spx_system *system, void **self, spx_direct_cost *cost)
{
    if (system->a.rows + system->a.cols > SPRAX_MAX_DIMENSION)
        return sprax_fail(SPRAX_ERROR_UNSUPPORTED, "the matrix is too large for a damped QR");
    return analyse(system, 1e-11, self, cost);
}

static sprax_status append_damping(const qr *f, sprax_csr *columns)
{
    sprax_csr longer;
    SPX_TRY(spx_csr_allocate(f->type, f->n, f->height, spx_csr_entries(columns) + f->n, &longer));
    for (int64_t j = 0; j < f->n; j++) {
        const int64_t from = columns->start[j], count = columns->start[j + 1] - from, to = from + j;
        longer.start[j] = to;
        memcpy(longer.col + to, columns->col + from, (size_t)count * sizeof *longer.col);
        memcpy(spx_element(f->type, longer.value, to), spx_element(f->type, columns->value, from),
               (size_t)count * sprax_type_size(f->type));
        longer.col[to + count] = (int32_t)(f->m + j);
        spx_scalar_store(f->type, f->damping, longer.value, to + count);
    }
    spx_csr_free(columns);
    *columns = longer;
    return SPRAX_OK;
}

/* The rows of the result are the columns of M, in the fill-reducing order. */
static sprax_status ordered_columns(const qr *f, const sprax_csr *a, sprax_csr *columns)
{
    if (f->transposed) return spx_csr_permute(a, f->fill_order, NULL, columns);
    sprax_csr unordered;
    SPX_TRY(spx_csr_transpose(a, false, &unordered));
    const sprax_status status = spx_csr_permute(&unordered, f->fill_order, NULL, columns);
    spx_csr_free(&unordered);
    return status;
}

static sprax_status run_spqr(qr *f, const sprax_csr *columns, double tolerance)
{
    free_factors(f);
    cholmod_sparse view;
    SPX_TRY(spx_suitesparse_view(columns, &view));
    SuiteSparse_long *e = NULL, *place = NULL;
    const spx_blas_setting outer = spx_blas_enter(f->operations);
    f->rank = f->lib->SuiteSparseQR_C(SPQR_ORDERING_FIXED, tolerance, 0, 0, &view, NULL, NULL, NULL,
                                      NULL, &f->r, &e, &f->h, &place, &f->tau, &f->common);
    spx_blas_leave(outer);
    spx_free(view.i);
    if (f->rank < 0) return spx_cholmod_failure(&f->common);
    for (int64_t j = 0; j < f->n; j++) f->col_order[j] = f->fill_order[e ? e[j] : j];
    for (int64_t i = 0; i < f->height; i++) f->row_place[i] = (int32_t)place[i];
    f->lib->cholmod_l_free((size_t)f->n, sizeof *e, e, &f->common);
    f->lib->cholmod_l_free((size_t)f->height, sizeof *place, place, &f->common);
    return SPRAX_OK;
}

static spx_packed_columns first_columns(const cholmod_sparse *a, int64_t count)
{
    return (spx_packed_columns){count, a->p, a->i, a->x};
}

/* Given a fixed order, SuiteSparseQR leaves R as a staircase: a dead column does not step down. */
static void put_dead_columns_last(qr *f)
{
    const SuiteSparse_long *start = f->r->p, *row = f->r->i;
    for (int32_t j = 0, live = 0; j < f->n; j++) {
        const bool steps_down = start[j + 1] > start[j] && row[start[j + 1] - 1] == live;
        f->stored_as[steps_down ? live : f->rank + j - live] = j;
        live += steps_down;
    }
    int32_t *unsorted = memcpy(f->work, f->col_order, (size_t)f->n * sizeof *unsorted);
    for (int64_t j = 0; j < f->n; j++) f->col_order[j] = unsorted[f->stored_as[j]];
}

/* Among dependent columns, rounding can leave one that looks just alive. */
static bool has_pivot_below(const qr *f, double least)
{
    const SuiteSparse_long *start = f->r->p;
    for (int64_t j = 0; j < f->rank; j++)
        if (spx_entry_size(f->r->x, f->type != SPRAX_DOUBLE, start[f->stored_as[j] + 1] - 1) <
            least)
            return true;
    return false;
}

static sprax_status decompose(qr *f, sprax_csr *columns)
{
    const double suspect = 1e-10;
    if (f->damping > 0) SPX_TRY(append_damping(f, columns));
    SPX_TRY(run_spqr(f, columns, f->damping > 0 ? SPQR_NO_TOL : SPQR_DEFAULT_TOL));
    put_dead_columns_last(f);
    if (f->rank == f->n || !has_pivot_below(f, suspect)) return SPRAX_OK;
    SPX_TRY(run_spqr(f, columns, suspect));
    put_dead_columns_last(f);
    return SPRAX_OK;
}

static sprax_status find_null_space(qr *f)
{
    const spx_columns_kernels *kernels = spx_kernels(&spx_columns_group, f->type);
    const spx_dense_kernels *dense = spx_kernels(&spx_dense_group, f->type);
    const spx_packed_columns r = first_columns(f->r, f->rank);
    const size_t size = sprax_type_size(f->type);
    const int64_t nullity = f->n - f->rank;
    const double area = (double)f->n * (double)nullity, a_second = 4e9;
    if (2 * area * (double)nullity > a_second + 4 * f->operations ||
        2 * area * (double)size > spx_memory_available())
        return SPRAX_OK;
    f->null_space = (spx_dense_qr){.rows = f->n,
                                   .cols = nullity,
                                   .a = spx_alloc_zeroed(f->n * nullity, size),
                                   .tau = spx_alloc(nullity, size)};
    if (!f->null_space.a || !f->null_space.tau) return SPRAX_ERROR_MEMORY;
    for (int64_t j = f->rank; j < f->n; j++) {
        SPX_TRY(spx_poll_interrupt());
        void *v = spx_element(f->type, f->null_space.a, (j - f->rank) * f->n);
        for (int64_t k = r.start[f->stored_as[j]]; k < r.start[f->stored_as[j] + 1]; k++)
            memcpy(spx_element(f->type, v, r.row[k]), spx_element(f->type, r.value, k), size);
        kernels->solve(&r, f->stored_as, false, v);
        spx_scalar_store(f->type, -1, v, j);
    }
    return dense->qr(&f->null_space, 0);
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    qr *f = self;
    sprax_csr columns;
    SPX_TRY(ordered_columns(f, &system->a, &columns));
    const sprax_status status = decompose(f, &columns);
    spx_csr_free(&columns);
    SPX_TRY(status);
    *report = (spx_factor_report){.how = f->damping > 0 ? "damped QR by SuiteSparseQR"
                                                        : "QR by SuiteSparseQR",
                                  .entries = f->lib->cholmod_l_nnz(f->r, &f->common) +
                                             f->lib->cholmod_l_nnz(f->h, &f->common),
                                  .singular = f->rank < f->n || f->damping > 0,
                                  .doubtful = true,
                                  .cannot_fail = f->damping > 0};
    return f->rank < f->n ? find_null_space(f) : SPRAX_OK;
}

static void clear(const qr *f, int64_t begin, int64_t end, void *x)
{
    memset(spx_element(f->type, x, begin), 0, (size_t)(end - begin) * sprax_type_size(f->type));
}

static void remove_null_part(const qr *f, void *x)
{
    const spx_dense_kernels *dense = spx_kernels(&spx_dense_group, f->type);
    dense->apply_q(&f->null_space, true, x);
    clear(f, 0, f->null_space.rank, x);
    dense->apply_q(&f->null_space, false, x);
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    const qr *f = self;
    const spx_columns_kernels *kernels = spx_kernels(&spx_columns_group, f->type);
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, f->type);
    const spx_packed_columns r = first_columns(f->r, f->rank);
    const spx_packed_columns h = first_columns(f->h, (int64_t)f->h->ncol);
    const bool shortens = adjoint == f->transposed; /* M^+ rather than its adjoint */
    if (f->transposed) spx_conjugate_in_place(f->type, shortens ? f->m : f->n, b);
    void *y = f->work;
    if (shortens) {
        if (f->height > f->m) clear(f, 0, f->height, y);
        vector->scatter(f->m, f->row_place, b, y);
        kernels->reflect(&h, f->tau->x, true, y);
        kernels->solve(&r, f->stored_as, false, y);
        clear(f, f->rank, f->n, y);
        remove_null_part(f, y);
        vector->scatter(f->n, f->col_order, y, x);
    } else {
        vector->gather(f->n, f->col_order, b, y);
        remove_null_part(f, y);
        kernels->solve(&r, f->stored_as, true, y);
        clear(f, f->rank, f->height, y);
        kernels->reflect(&h, f->tau->x, false, y);
        vector->gather(f->m, f->row_place, y, x);
    }
    if (f->transposed) spx_conjugate_in_place(f->type, shortens ? f->n : f->m, x);
    return SPRAX_OK;
}

const spx_factoriser spx_spqr_factoriser = {analyse_plain, factorise, solve, destroy, NULL};
const spx_factoriser spx_damped_factoriser = {analyse_damped, factorise, solve, destroy, NULL};

#endif
