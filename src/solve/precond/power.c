#include "solve/precond/power.h"

#include "base/hash.h"
#include "base/scalar.h"
#include "base/scope.h"
#include "base/status.h"
#include "solve/ranks/rows.h"

#include <complex.h>
#include <math.h>

sprax_status spx_fill_with_noise(sprax_vector *x)
{
    spx_accesses open = {0};
    void *values = spx_open(&open, x, SPRAX_WRITE_ONLY);
    const int64_t first = spx_extent_first(x->rows);
    for (int64_t i = 0; open.status == SPRAX_OK && i < x->rows.local; i++)
        spx_scalar_store(x->type, spx_random_fraction(0, first + i), values, i);
    return spx_close(&open);
}

static sprax_status step(const sprax_matrix *a, const sprax_matrix *m, const sprax_vector *x,
                         sprax_vector *t, sprax_vector *y)
{
    SPX_TRY(spx_poll_interrupt());
    SPX_TRY(sprax_matrix_multiply(a, x, m ? t : y));
    return m ? sprax_matrix_multiply(m, t, y) : SPRAX_OK;
}

static sprax_status iterate(const sprax_matrix *a, const sprax_matrix *m, int steps,
                            sprax_vector *x, sprax_vector *t, sprax_vector *y, long double *size)
{
    sprax_scalar quotient = 0;
    SPX_TRY(spx_fill_with_noise(y));
    SPX_TRY(sprax_vector_norm(y, SPRAX_NORM_2, size));
    for (int k = 0; k < steps && isnormal(*size); k++) {
        SPX_TRY(sprax_vector_assign(1 / *size, y, x));
        SPX_TRY(step(a, m, x, t, y));
        SPX_TRY(sprax_vector_norm(y, SPRAX_NORM_2, size));
        SPX_TRY(sprax_vector_dot(x, y, &quotient));
    }
    *size = copysignl(*size, creall(quotient));
    return SPRAX_OK;
}

sprax_status spx_dominant_eigenvalue(const sprax_matrix *a, const sprax_matrix *m, int steps,
                                     long double *eigenvalue)
{
    sprax_vector *x = NULL, *t = NULL, *y = NULL;
    sprax_status status = spx_matrix_input(a, SPRAX_NO_TRANSPOSE, &x);
    if (status == SPRAX_OK) status = spx_vector_like(x, &t);
    if (status == SPRAX_OK) status = spx_vector_like(x, &y);
    if (status == SPRAX_OK) status = iterate(a, m, steps, x, t, y, eigenvalue);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&t);
    sprax_vector_destroy(&y);
    return status;
}
