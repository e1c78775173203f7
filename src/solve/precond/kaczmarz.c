/* One sweep of Kaczmarz's projections from z = 0 (Kaczmarz 1937; Saad 2003, section 8.2.1). It is
 * Gauss-Seidel on A A^H, so it converges for any consistent system, and runs on one thread.
 *
 * Ranks sweep their own rows side by side, and each unknown is averaged over the ranks whose rows
 * reach it, which converges likewise (Gordon and Gordon 2005). */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/status.h"
#include "solve/precond/rows_kernels.h"
#include "solve/preconditioner.h"
#include "solve/ranks/neighbourhood.h"

typedef struct {
    const sprax_csr *a;
    const spx_rows_kernels *kernels;
    void *d, *w; /* inverse row norms, and room for the transposed sweep */
    /* Among ranks: */
    spx_neighbourhood near;
    sprax_vector *in, *out, *share, *averaged;
} kaczmarz;

static void invert_part(void *data, spx_part part)
{
    const kaczmarz *k = data;
    k->kernels->invert_row_norms(k->a, part.begin, part.end, k->d);
}

static void destroy(void *self)
{
    kaczmarz *k = self;
    spx_free(k->d);
    spx_free(k->w);
    spx_neighbourhood_free(&k->near);
    sprax_vector_destroy(&k->in);
    sprax_vector_destroy(&k->out);
    sprax_vector_destroy(&k->share);
    sprax_vector_destroy(&k->averaged);

    spx_free(k);
}

/* 1 / the ranks that reach each unknown, its owner included. */
static sprax_status find_shares(const sprax_matrix *a, kaczmarz *k)
{
    SPX_TRY(spx_matrix_input(k->near.a, SPRAX_NO_TRANSPOSE, &k->in));
    SPX_TRY(spx_vector_like(k->in, &k->out));
    SPX_TRY(spx_matrix_input(a, SPRAX_NO_TRANSPOSE, &k->share));
    SPX_TRY(spx_vector_like(k->share, &k->averaged));
    SPX_TRY(sprax_vector_fill(1, k->in));
    SPX_TRY(spx_neighbourhood_fold(&k->near, true, k->in, k->share));
    return spx_vector_invert(k->share);
}

static sprax_status build(const sprax_matrix *whole, kaczmarz *k)
{
    if (whole->shared && whole->rows.global != whole->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "among ranks, kaczmarz needs a square matrix");
    SPX_TRY(spx_neighbourhood_create(whole, 1, SPX_RIM_EMPTY, &k->near));
    const sprax_csr *a = k->a = spx_matrix_csr(k->near.a);
    k->kernels = spx_kernels(&spx_rows_group, a->type);
    k->d = spx_alloc(a->rows, sprax_type_size(a->type));
    k->w = spx_alloc(a->cols, sprax_type_size(a->type));
    if (!k->d || !k->w) return SPRAX_ERROR_MEMORY;
    spx_parallel_rows(spx_parts_for(spx_csr_entries(a)), a->rows, a->start, invert_part, k);
    return whole->shared ? find_shares(whole, k) : SPRAX_OK;
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    kaczmarz *k = *self = spx_alloc_zeroed(1, sizeof *k);
    return k ? build(problem->a, k) : SPRAX_ERROR_MEMORY;
}

static sprax_status sweep(const kaczmarz *k, sprax_transpose op, const sprax_vector *r,
                          sprax_vector *z)
{
    const size_t bytes = (size_t)k->a->cols * sprax_type_size(k->a->type);
    spx_accesses open = {0};
    void *to = spx_open(&open, z, SPRAX_WRITE_ONLY);
    const void *from = spx_open(&open, r, SPRAX_READ);
    if (open.status == SPRAX_OK && op == SPRAX_NO_TRANSPOSE) {
        spx_parallel_clear(to, bytes);
        k->kernels->project(k->a, k->d, from, to);
    } else if (open.status == SPRAX_OK) {
        spx_parallel_copy(k->w, from, bytes);
        k->kernels->project_back(k->a, k->d, op == SPRAX_ADJOINT, k->w, to);
    }
    return spx_close(&open);
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const kaczmarz *k = self;
    const bool plain = op == SPRAX_NO_TRANSPOSE;
    if (!k->share) return sweep(k, op, r, z);
    if (!plain) SPX_TRY(sprax_vector_multiply(k->share, r, k->averaged));
    SPX_TRY(spx_neighbourhood_extend(&k->near, !plain, plain ? r : k->averaged, k->in));
    SPX_TRY(sweep(k, op, k->in, k->out));
    SPX_TRY(spx_neighbourhood_fold(&k->near, plain, k->out, z));
    return plain ? sprax_vector_multiply(k->share, z, z) : SPRAX_OK;
}

const sprax_preconditioner spx_kaczmarz = {.name = "kaczmarz",
                                           .one_sided = true,
                                           .across_ranks = true,
                                           .create = create,
                                           .apply = apply,
                                           .destroy = destroy};
