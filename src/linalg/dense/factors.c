/* Factorising and inverting.
 *
 * Rounding seldom leaves a singular matrix an exact zero pivot. So, as in LAPACK's expert drivers,
 * rows and columns are first scaled by powers of two, and a matrix whose condition number then
 * passes the reciprocal of the rounding unit counts as singular. */
#include "base/clock.h"
#include "base/memory.h"
#include "base/status.h"
#include "linalg/dense/dense.h"
#include "linalg/dense/scaling_kernels.h"

#include <math.h>
#include <string.h>

typedef enum { ROWS, COLS } side;

static int64_t local_count(const sprax_dense *d, side s)
{
    return s == ROWS ? d->info.rows : d->info.cols;
}

static int64_t global_index(const sprax_dense *d, side s, int64_t k)
{
    return s == ROWS ? sprax_dense_global_row(d, k) : sprax_dense_global_col(d, k);
}

static void pick(const sprax_dense *d, side s, const double *all, double *local)
{
    for (int64_t k = 0; k < local_count(d, s); k++) local[k] = all[global_index(d, s, k)];
}

static sprax_status combine(const sprax_dense *d, side s, sprax_reduction how, const double *local,
                            double *all)
{
    memset(all, 0, (size_t)d->info.layout.order * sizeof *all);
    for (int64_t k = 0; k < local_count(d, s); k++) all[global_index(d, s, k)] = local[k];
    return sprax_comm_reduce(d->comm, how, (int)d->info.layout.order, all);
}

/* Turns this rank's maxima into scales, and leaves everyone's in `all`. */
static sprax_status find_scales(const sprax_dense *d, side s, double *local, double *all)
{
    const char *name = s == ROWS ? "row" : "column";
    SPX_TRY(combine(d, s, SPRAX_MAX, local, all));
    for (int64_t k = 0; k < d->info.layout.order; k++) {
        if (all[k] == 0)
            return sprax_fail(SPRAX_ERROR_NUMERIC,
                              "the matrix is singular: %s %lld, counting from 0, is all zeros",
                              name, (long long)k);
        if (!isfinite(all[k]))
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "%s %lld, counting from 0, has an entry that is not finite in %s",
                              name, (long long)k, sprax_type_name(d->info.type));
        all[k] = ldexp(1, (int)spx_min(-ilogb(all[k]), 1023));
    }
    pick(d, s, all, local);
    return SPRAX_OK;
}

/* `work` has room for three times the order. Gives the 1-norm of the result. */
static sprax_status equilibrate(sprax_dense *d, double *work, double *norm)
{
    const spx_scaling_kernels *kernels = spx_kernels(&spx_scaling_group, d->info.type);
    const int64_t n = d->info.layout.order;
    double *r = work, *c = work + n, *sums = work + 2 * n;
    kernels->row_maxima(&d->info, r);
    SPX_TRY(find_scales(d, ROWS, r, d->row_scale));
    kernels->column_maxima(&d->info, r, c);
    SPX_TRY(find_scales(d, COLS, c, d->col_scale));
    d->holds = SPX_SPOILT;
    kernels->scale(&d->info, r, c);
    SPX_TRY(combine(d, COLS, SPRAX_SUM, c, sums));
    for (int64_t j = 0; j < n; j++) *norm = fmax(*norm, sums[j]);
    return SPRAX_OK;
}

/* A lower bound on the 2-norm of the inverse, from a step of inverse iteration on A A^H. It is
 * sharp where the matrix is nearly singular. */
static sprax_status estimate_inverse(const sprax_dense *d, double *work, long double *norm)
{
    const int64_t n = d->info.layout.order;
    sprax_vector *start = NULL, *x = NULL;
    for (int64_t i = 0; i < n; i++) work[i] = spx_dense_random((uint64_t)i);
    sprax_status status = sprax_vector_from_array(SPRAX_DOUBLE, n, 1, work, SPRAX_BORROW, &start);
    if (status == SPRAX_OK) status = sprax_vector_create(d->info.type, n, 1, &x);
    if (status == SPRAX_OK) status = spx_dense_apply(d, SPRAX_NO_TRANSPOSE, false, start, x);
    if (status == SPRAX_OK) status = sprax_vector_norm(x, SPRAX_NORM_2, norm);
    if (status == SPRAX_OK) status = sprax_vector_assign(isfinite(*norm) ? 1 / *norm : 1, x, x);
    if (status == SPRAX_OK) status = spx_dense_apply(d, SPRAX_ADJOINT, false, x, x);
    if (status == SPRAX_OK) status = sprax_vector_norm(x, SPRAX_NORM_2, norm);
    sprax_vector_destroy(&start);
    sprax_vector_destroy(&x);
    return status;
}

/* Where the entries have grown, as in Wilkinson's example, the factors say nothing of the matrix.
 */
static sprax_status refuse_ill_conditioned(sprax_dense *d, double *work)
{
    const double MOST_GROWTH = 1e6; /* random matrices reach the order to the power 2/3 */
    const spx_scaling_kernels *kernels = spx_kernels(&spx_scaling_group, d->info.type);
    double growth = 0;
    kernels->row_maxima(&d->info, work);
    for (int64_t i = 0; i < d->info.rows; i++) growth = fmax(growth, work[i]);
    SPX_TRY(sprax_comm_reduce(d->comm, SPRAX_MAX, 1, &growth));
    d->info.is_unstable = growth > MOST_GROWTH;
    if (d->info.is_unstable)
        return sprax_fail(SPRAX_ERROR_NUMERIC,
                          "partial pivoting is unstable on this matrix, which need not be "
                          "singular: its entries grow %.0e times",
                          growth);
    return sprax_fail(SPRAX_ERROR_NUMERIC,
                      "the matrix is singular to working precision: its condition number is about "
                      "%.0e",
                      d->info.condition);
}

static sprax_status eliminate(sprax_dense *d, double *work)
{
    double norm = 0;
    SPX_TRY(equilibrate(d, work, &norm));
    SPX_TRY(spx_comm_check(d->comm));
    const spx_scalapack_turn turn = spx_scalapack_enter(d);
    const double start = spx_seconds();
    const int zero = d->blocks.grid >= 0 ? d->module->factorise(&d->blocks, d->pivots) : 0;
    long double found[] = {zero, spx_seconds() - start}, inverse_norm = 0;
    spx_scalapack_leave(d, turn);
    SPX_TRY(spx_comm_reduce(d->comm, SPRAX_MAX, 2, found));
    d->info.seconds = (double)found[1];
    if (found[0] > 0)
        return sprax_fail(SPRAX_ERROR_NUMERIC,
                          "the matrix is singular: column %d, counting from 0, has no pivot",
                          (int)found[0] - 1);
    SPX_TRY(estimate_inverse(d, work, &inverse_norm));
    inverse_norm = isnan(inverse_norm) ? INFINITY : inverse_norm;
    SPX_TRY(spx_comm_reduce(d->comm, SPRAX_MAX, 1, &inverse_norm));
    d->info.condition = (double)(norm * inverse_norm);
    if (d->info.condition * spx_type_epsilon(d->info.type) > 2)
        return refuse_ill_conditioned(d, work);
    d->holds = SPX_FACTORS;
    return SPRAX_OK;
}

static sprax_status refuse_spoilt(void)
{
    return sprax_fail(SPRAX_ERROR_NUMERIC,
                      "the matrix lost its entries in a factorisation that failed");
}

static sprax_status factorise(sprax_dense *d)
{
    /* An earlier failure may have reached the ranks at different points. */
    int64_t holds[] = {d->holds, -(int64_t)d->holds};
    SPX_TRY(spx_comm_reduce_integers(d->comm, SPRAX_MAX, 2, holds));
    if (holds[0] != -holds[1]) d->holds = SPX_SPOILT;
    if (d->holds != SPX_ENTRIES) return d->holds == SPX_FACTORS ? SPRAX_OK : refuse_spoilt();
    double *work = spx_alloc(3 * d->info.layout.order, sizeof *work);
    const sprax_status status = work ? eliminate(d, work) : SPRAX_ERROR_MEMORY;
    spx_free(work);
    return status;
}

sprax_status sprax_dense_factorise(sprax_dense *d)
{
    if (!d) return spx_fail_null("d");
    const spx_scope outer = spx_dense_begin(d);
    return spx_dense_end(d, outer, factorise(d));
}

sprax_status sprax_dense_solve(sprax_dense *d, sprax_transpose op, const sprax_vector *b,
                               sprax_vector *x)
{
    if (!d) return spx_fail_null("d");
    const spx_scope outer = spx_dense_begin(d);
    sprax_status status = factorise(d);
    if (status == SPRAX_OK) status = spx_dense_apply(d, op, true, b, x);
    return spx_dense_end(d, outer, status);
}

sprax_status sprax_dense_multiply(const sprax_dense *d, sprax_transpose op, const sprax_vector *x,
                                  sprax_vector *y)
{
    if (!d) return spx_fail_null("d");
    const spx_scope outer = spx_dense_begin(d);
    sprax_status status = d->holds == SPX_SPOILT ? refuse_spoilt() : SPRAX_OK;
    if (d->holds == SPX_FACTORS)
        status = sprax_fail(SPRAX_ERROR_INPUT, "the matrix holds factors, so it cannot multiply");
    if (status == SPRAX_OK) status = spx_dense_apply(d, op, false, x, y);
    return spx_dense_end(d, outer, status);
}

/* The inverse of A is C (R A C)^-1 R. The room is at least what pdgetri.f asks for on any grid. */
static sprax_status invert(sprax_dense *d)
{
    const sprax_dense_info *info = &d->info;
    const int64_t block = info->layout.block, work_count = (info->rows + 1) * block;
    const int64_t index_count = info->rows + info->cols + (info->layout.p + 4) * block;
    void *work = spx_alloc_zeroed(work_count, sprax_type_size(info->type));
    int *indices = spx_alloc_zeroed(index_count, sizeof *indices);
    double *r = spx_alloc(info->rows + info->cols, sizeof *r);
    const sprax_status status = work && indices && r ? spx_comm_check(d->comm) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK && d->blocks.grid >= 0) {
        const spx_scaling_kernels *kernels = spx_kernels(&spx_scaling_group, info->type);
        const spx_scalapack_turn turn = spx_scalapack_enter(d);
        d->module->invert(&d->blocks, d->pivots, work, (int)work_count, indices, (int)index_count);
        spx_scalapack_leave(d, turn);
        pick(d, ROWS, d->col_scale, r);
        pick(d, COLS, d->row_scale, r + info->rows);
        kernels->scale(info, r, r + info->rows);
    }
    if (status == SPRAX_OK) d->holds = SPX_ENTRIES;
    spx_free(work);
    spx_free(indices);
    spx_free(r);
    return status;
}

sprax_status sprax_dense_invert(sprax_dense *d)
{
    if (!d) return spx_fail_null("d");
    const spx_scope outer = spx_dense_begin(d);
    sprax_status status = factorise(d);
    if (status == SPRAX_OK) status = invert(d);
    return spx_dense_end(d, outer, status);
}
