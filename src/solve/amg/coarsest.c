/* The last level's solver: dense where the level is small, and then on one rank. */
#include "base/memory.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/amg/hierarchy.h"
#include "solve/direct/direct.h"
#include "solve/preconditioner.h"

#include <math.h>

/* Row i of the inverse solves A^T x = e_i. */
static sprax_status fill_rows(const spx_factors *factors, void *unit, const sprax_csr *inverse)
{
    const int64_t n = inverse->rows;
    for (int64_t i = 0; i < n; i++) {
        inverse->start[i] = i * n;
        for (int64_t j = 0; j < n; j++) inverse->col[i * n + j] = (int32_t)j;
        spx_scalar_store(inverse->type, 1, unit, i);
        SPX_TRY(spx_factors_solve(factors, SPRAX_TRANSPOSE, unit,
                                  spx_element(inverse->type, inverse->value, i * n)));
        spx_scalar_store(inverse->type, 0, unit, i);
    }
    return SPRAX_OK;
}

/* On a device, one product takes the place of two triangular solves, which would run a row at a
 * time. */
static sprax_status invert(const sprax_matrix *a, spx_coarsest *coarsest)
{
    const int64_t n = a->rows.local;
    sprax_csr inverse = {0};
    void *unit = spx_alloc_zeroed(n, sprax_type_size(a->type));
    sprax_status status =
        unit ? spx_csr_allocate(a->type, n, n, n * n, &inverse) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = fill_rows(coarsest->dense, unit, &inverse);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&inverse, a->options, &coarsest->inverse);
    if (status == SPRAX_OK)
        status = sprax_options_set(coarsest->inverse->options, "format", "dense");
    spx_csr_free(&inverse);
    spx_free(unit);
    return status;
}

static sprax_status factorise_densely(const sprax_problem *last, spx_coarsest *coarsest)
{
    const double roundings = 100;
    const sprax_matrix *a = last->a;
    coarsest->is_dense = true;
    if (a->rows.local == 0) return SPRAX_OK;
    SPX_TRY(spx_dense_create(spx_matrix_csr(spx_matrix_local(a)), last->hermitian,
                             roundings * spx_type_epsilon(a->type), &coarsest->dense));
    return a->device ? invert(a, coarsest) : SPRAX_OK;
}

/* Makes none where that takes more operations, or the level is singular. */
static sprax_status factorise_within(const sprax_problem *last, double operations,
                                     spx_coarsest *coarsest)
{
    const sprax_comm *comm = last->a->rows.comm;
    spx_direct_cost cost;
    SPX_TRY(spx_comm_check(comm));
    const sprax_status status =
        spx_comm_agree(comm, spx_direct_create_within(last, operations, &cost, &coarsest->solver));
    if (status != SPRAX_OK) sprax_matrix_destroy(&coarsest->solver);
    return status == SPRAX_ERROR_NUMERIC || status == SPRAX_ERROR_UNSUPPORTED ? SPRAX_OK : status;
}

/* Its options name no solver in turn, so that multigrid within it comes to an end. */
static sprax_status create_named(sprax_problem last, spx_coarsest *coarsest)
{
    const char *name = spx_option_text(last.options, SPX_OPTION_AMG_COARSEST);
    const sprax_preconditioner *kind = spx_registry_find(spx_preconditioners(), name);
    sprax_options *options = NULL;
    if (!kind)
        return spx_fail_within(spx_registry_fail(spx_preconditioners(), name), "amg_coarsest");
    if (kind->varies || (kind->one_sided && (last.hermitian || last.symmetric)))
        return sprax_fail(SPRAX_ERROR_INPUT, "amg_coarsest: %s would make the cycle %s", name,
                          kind->varies ? "vary" : "unsymmetric");
    sprax_status status = sprax_options_create(last.options, &options);
    if (status == SPRAX_OK)
        status = sprax_options_parse(options, "amg_coarsest=auto amg_coarsest_rows=150 "
                                              "amg_block_size=auto amg_rotations=off");
    last.options = options;
    if (status == SPRAX_OK) status = spx_preconditioner_create(kind, &last, &coarsest->solver);
    sprax_options_destroy(&options);
    return status == SPRAX_OK ? status : spx_fail_within(status, "amg, on its last level");
}

static sprax_problem last_level(const sprax_options *options, const spx_hierarchy *h)
{
    return (sprax_problem){.a = h->level[h->count - 1].a,
                           .options = options,
                           .hermitian = h->hermitian,
                           .symmetric = h->symmetric};
}

sprax_status spx_coarsest_create(const sprax_options *options, spx_hierarchy *h)
{
    const sprax_problem last = last_level(options, h);
    const int64_t rows = last.a->rows.global;
    const bool as_asked = rows <= spx_option_integer(options, SPX_OPTION_AMG_COARSEST_ROWS, 1);
    if (as_asked && !spx_option_is(options, SPX_OPTION_AMG_COARSEST, "auto")) {
        const sprax_comm *comm = last.a->rows.comm;
        SPX_TRY(spx_comm_check(comm));
        const sprax_status status = spx_comm_agree(comm, create_named(last, &h->coarsest));
        if (status != SPRAX_ERROR_NUMERIC) return status;
        sprax_matrix_destroy(&h->coarsest.solver); /* as for a singular level: ours may serve */
    }
    if (rows <= SPX_MOST_DENSE) return factorise_densely(&last, &h->coarsest);
    return as_asked ? factorise_within(&last, INFINITY, &h->coarsest) : SPRAX_OK;
}

/* Coarser levels than one that barely resolves an indefinite problem's waves would do harm, so it
 * is factorised, if that costs no more than the cycles will. */
sprax_status spx_coarsest_create_for_waves(const sprax_options *options, spx_hierarchy *h)
{
    const double operations_an_entry = 1e4;
    const sprax_problem last = last_level(options, h);
    return factorise_within(&last, operations_an_entry * (double)h->level->a->entry_count,
                            &h->coarsest);
}

void spx_coarsest_free(spx_coarsest *coarsest)
{
    spx_factors_destroy(&coarsest->dense);
    sprax_matrix_destroy(&coarsest->inverse);
    sprax_matrix_destroy(&coarsest->solver);
    coarsest->is_dense = false;
}

sprax_status spx_coarsest_solve(const spx_coarsest *coarsest, sprax_transpose op,
                                const spx_level *level)
{
    const sprax_vector b = spx_own_rows(level->b);
    sprax_vector x = spx_own_rows(level->x);
    if (coarsest->solver) return sprax_matrix_apply(coarsest->solver, op, 1, level->b, 0, level->x);
    if (coarsest->inverse) return sprax_matrix_apply(coarsest->inverse, op, 1, &b, 0, &x);
    return coarsest->dense ? spx_factors_apply(coarsest->dense, op, &b, &x) : SPRAX_OK;
}
