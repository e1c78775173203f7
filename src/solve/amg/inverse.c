/* The coarsest level's inverse as a dense matrix: on a device, one product takes the place of two
 * triangular solves, which would run a row at a time. */
#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/amg/hierarchy.h"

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

sprax_status spx_hierarchy_invert_coarsest(spx_hierarchy *h)
{
    const sprax_matrix *a = h->level[h->count - 1].a;
    const int64_t n = a->rows.local;
    sprax_csr inverse = {0};
    void *unit = spx_alloc_zeroed(n, sprax_type_size(a->type));
    sprax_status status =
        unit ? spx_csr_allocate(a->type, n, n, n * n, &inverse) : SPRAX_ERROR_MEMORY;
    if (status == SPRAX_OK) status = fill_rows(h->dense, unit, &inverse);
    if (status == SPRAX_OK) status = spx_matrix_adopt(&inverse, a->options, &h->factors);
    if (status == SPRAX_OK) status = sprax_options_set(h->factors->options, "format", "dense");
    spx_csr_free(&inverse);
    spx_free(unit);
    spx_factors_destroy(&h->dense);
    return status;
}
