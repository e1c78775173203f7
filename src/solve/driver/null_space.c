#include "solve/driver/null_space.h"
#include "base/scalar.h"
#include "base/status.h"

#include <complex.h>
#include <inttypes.h>
#include <math.h>

/* Modified Gram-Schmidt; `from`, where not NULL, is x itself and loses the components. */
static sprax_status components(const sprax_vector *basis, const sprax_vector *x, sprax_vector *from,
                               long double *norm)
{
    *norm = 0;
    for (int64_t j = 0; j < basis->columns; j++) {
        const sprax_vector q = spx_vector_columns(basis, j, 1);
        sprax_scalar along = 0;
        SPX_TRY(sprax_vector_dot(&q, x, &along));
        if (from) SPX_TRY(sprax_vector_add(-along, &q, 1, from));
        *norm = hypotl(*norm, cabsl(along));
    }
    return SPRAX_OK;
}

sprax_status spx_null_space_remove(const sprax_vector *basis, sprax_vector *x, long double *removed)
{
    long double again = 0;
    /* Twice where the amount is asked for, which is when it may be large against what remains. */
    if (removed) SPX_TRY(components(basis, x, x, removed));
    return components(basis, x, x, &again);
}

sprax_status spx_null_space_share(const sprax_vector *basis, const sprax_vector *x,
                                  long double *norm)
{
    return components(basis, x, NULL, norm);
}

static sprax_status orthonormalise(sprax_vector *basis)
{
    for (int64_t j = 0; j < basis->columns; j++) {
        const sprax_vector earlier = spx_vector_columns(basis, 0, j);
        sprax_vector q = spx_vector_columns(basis, j, 1);
        long double removed = 0, left = 0;
        SPX_TRY(spx_null_space_remove(&earlier, &q, &removed));
        SPX_TRY(sprax_vector_norm(&q, SPRAX_NORM_2, &left));
        if (left <= sqrt(spx_type_epsilon(q.type)) * removed)
            return sprax_fail(SPRAX_ERROR_INPUT,
                              "column %" PRId64 " of the null space is zero, or depends on those "
                              "before it",
                              j);
        SPX_TRY(sprax_vector_assign(1 / left, &q, &q));
    }
    return SPRAX_OK;
}

sprax_status spx_null_space_create(const sprax_matrix *a, const sprax_vector *columns,
                                   sprax_vector **basis)
{
    if (a->rows.global != a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "a null space needs a square matrix");
    const int64_t count = columns ? columns->columns : a->rows.global > 0;
    SPX_TRY(spx_vector_allocate(a->type, a->rows, count, basis));
    sprax_status status =
        columns ? sprax_vector_assign(1, columns, *basis) : sprax_vector_fill(1, *basis);
    if (status == SPRAX_OK) status = orthonormalise(*basis);
    if (status != SPRAX_OK) sprax_vector_destroy(basis);
    return status;
}
