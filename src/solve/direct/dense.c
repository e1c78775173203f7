/* The dense factoriser. Where LU will not do it makes a complete orthogonal decomposition (Hanson
 * and Lawson 1969): A P = Q R with R of full row rank, then R^H = Z T, so A^+ = P Z T^-H Q^H. */
#include "solve/direct/dense.h"

#include "base/memory.h"
#include "base/status.h"
#include "format/csr.h"
#include "kernel/vector_kernels.h"
#include "solve/direct/dense_kernels.h"

#include <string.h>

typedef struct {
    sprax_type type;
    bool is_lu;          /* then `first` holds L, U and the swaps */
    spx_dense_qr first;  /* Q and R */
    spx_dense_qr second; /* Z and T, where R is not square */
} dense;

static void release_second(dense *f)
{
    spx_free(f->second.a);
    spx_free(f->second.tau);
    f->second = (spx_dense_qr){0};
}

static void destroy(void *self)
{
    dense *f = self;
    release_second(f);
    spx_free(f->first.a);
    spx_free(f->first.tau);
    spx_free(f->first.order);
    spx_free(f);
}

static sprax_status analyse(const spx_system *system, void **self, spx_direct_cost *cost)
{
    const sprax_csr *a = &system->a;
    const double area = (double)a->rows * (double)a->cols;
    cost->operations = (a->rows == a->cols ? 2.0 / 3 : 3) * area *
                       (double)spx_min(a->rows, a->cols) * spx_operation_weight(a->type);
    cost->bytes = 2 * area * (double)sprax_type_size(a->type);
    dense *f = *self = spx_alloc_zeroed(1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    f->type = a->type;
    f->first = (spx_dense_qr){.rows = a->rows, .cols = a->cols};
    return SPRAX_OK;
}

static void expand(const sprax_csr *a, void *to)
{
    const size_t size = sprax_type_size(a->type);
    memset(to, 0, (size_t)(a->rows * a->cols) * size);
    for (int64_t i = 0; i < a->rows; i++)
        for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
            memcpy(spx_element(a->type, to, a->col[k] * a->rows + i),
                   spx_element(a->type, a->value, k), size);
}

/* R^H = Z T */
static sprax_status compress(dense *f, const spx_dense_kernels *kernels)
{
    const spx_dense_qr *r = &f->first;
    const size_t size = sprax_type_size(f->type);
    f->second = (spx_dense_qr){.rows = r->cols,
                               .cols = r->rank,
                               .a = spx_alloc_zeroed(r->cols * r->rank, size),
                               .tau = spx_alloc(r->rank, size)};
    if (!f->second.a || !f->second.tau) return SPRAX_ERROR_MEMORY;
    for (int64_t i = 0; i < r->rank; i++)
        for (int64_t j = i; j < r->cols; j++)
            memcpy(spx_element(f->type, f->second.a, i * r->cols + j),
                   spx_element(f->type, r->a, j * r->rows + i), size);
    spx_conjugate_in_place(f->type, r->cols * r->rank, f->second.a);
    return kernels->qr(&f->second, 0);
}

static sprax_status factorise(void *self, const spx_system *system, spx_factor_report *report)
{
    dense *f = self;
    const sprax_csr *a = &system->a;
    const spx_dense_kernels *kernels = spx_kernels(&spx_dense_group, f->type);
    spx_dense_qr *first = &f->first;
    release_second(f);
    if (!first->a) {
        first->a = spx_alloc(a->rows * a->cols, sprax_type_size(f->type));
        first->tau = spx_alloc(a->cols, sprax_type_size(f->type));
        first->order = spx_alloc(a->cols, sizeof *first->order);
    }
    if (!first->a || !first->tau || !first->order) return SPRAX_ERROR_MEMORY;

    double ratio = 0;
    if (a->rows == a->cols) {
        expand(a, first->a);
        SPX_TRY(kernels->lu(a->rows, first->a, first->order, &ratio));
    }
    /* A last pivot can exceed the smallest singular value by a factor of the order. */
    f->is_lu = ratio > system->tolerance * (double)a->rows;
    *report = (spx_factor_report){.how = f->is_lu ? "dense LU" : "dense QR",
                                  .entries = a->rows * a->cols};
    if (f->is_lu) return SPRAX_OK;
    expand(a, first->a);
    SPX_TRY(kernels->qr(first, system->tolerance));
    report->cannot_fail = true;
    report->singular = first->rank < spx_min(a->rows, a->cols);
    return first->rank < a->cols ? compress(f, kernels) : SPRAX_OK;
}

/* Zeroes what lies past the rank, then x = Q x. */
static void expand_by(const dense *f, const spx_dense_qr *q, void *x)
{
    const spx_dense_kernels *kernels = spx_kernels(&spx_dense_group, f->type);
    memset(spx_element(f->type, x, q->rank), 0,
           (size_t)(q->rows - q->rank) * sprax_type_size(f->type));
    kernels->apply_q(q, false, x);
}

static sprax_status solve(void *self, bool adjoint, void *b, void *x)
{
    const dense *f = self;
    const spx_dense_kernels *kernels = spx_kernels(&spx_dense_group, f->type);
    const spx_vector_kernels *vector = spx_kernels(&spx_vector_group, f->type);
    const spx_dense_qr *q = &f->first, *z = f->second.a ? &f->second : NULL;
    const spx_dense_qr *triangle = z ? z : q;
    if (f->is_lu) {
        memcpy(x, b, (size_t)q->rows * sprax_type_size(f->type));
        kernels->lu_solve(q->rows, q->a, q->order, adjoint, x);
    } else if (adjoint) {
        vector->gather(q->cols, q->order, b, x);
        if (z) kernels->apply_q(z, true, x);
        kernels->upper_solve(triangle->rank, triangle->a, triangle->rows, !z, x);
        expand_by(f, q, x);
    } else {
        kernels->apply_q(q, true, b);
        kernels->upper_solve(triangle->rank, triangle->a, triangle->rows, z, b);
        if (z) expand_by(f, z, b);
        vector->scatter(q->cols, q->order, b, x);
    }
    return SPRAX_OK;
}

const spx_factoriser spx_dense_factoriser = {analyse, factorise, solve, destroy, NULL};

sprax_status spx_dense_create(const sprax_csr *a, bool hermitian, double tolerance, spx_factors **f)
{
    const spx_system facts = {.a = *a, .hermitian = hermitian, .tolerance = tolerance};
    sprax_status status = spx_factors_create(&facts, f);
    spx_direct_cost cost;
    if (status == SPRAX_OK) status = spx_factors_analyse(*f, &spx_dense_factoriser, &cost);
    if (status == SPRAX_OK) status = spx_factors_compute(*f);
    if (status != SPRAX_OK) spx_factors_destroy(f);
    return status;
}
