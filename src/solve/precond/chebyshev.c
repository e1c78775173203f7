/* A fixed number of steps of the Chebyshev iteration (Saad 2003, Algorithm 12.1) on D^-1 A, or on
 * A itself for an operator. It takes no sums, and is meant for spectra near one half of the real
 * axis. An odd number of steps is definite even where the largest eigenvalue was underestimated. */
#include "base/memory.h"
#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "base/text.h"
#include "solve/precond/power.h"
#include "solve/preconditioner.h"
#include "solve/ranks/rows.h"

#include <math.h>

enum { POWER_STEPS = 15, LIKELY_USES = 50 };
static const long double margin = 1.1L; /* the power method approaches from below */

typedef struct {
    const sprax_matrix *a;
    sprax_matrix *jacobi; /* or NULL */
    sprax_vector *r, *d, *t;
    int steps;
    long double upper, lower; /* of the interval that is damped; both negative for a negative A */
} chebyshev;

static void destroy(void *self)
{
    chebyshev *c = self;
    sprax_matrix_destroy(&c->jacobi);
    sprax_vector_destroy(&c->r);
    sprax_vector_destroy(&c->d);
    sprax_vector_destroy(&c->t);
    spx_free(c);
}

static sprax_status build(const sprax_problem *problem, chebyshev *c)
{
    const sprax_matrix *a = c->a = problem->a;
    if (a->rows.global != a->cols.global)
        return sprax_fail(SPRAX_ERROR_INPUT, "chebyshev needs a square matrix");
    if (spx_local_csr(a)) SPX_TRY(spx_preconditioner_create(&spx_jacobi, problem, &c->jacobi));
    SPX_TRY(spx_matrix_output(a, SPRAX_NO_TRANSPOSE, &c->r));
    SPX_TRY(spx_vector_like(c->r, &c->d));
    SPX_TRY(spx_vector_like(c->r, &c->t));
    c->steps = (int)spx_option_integer(problem->options, SPX_OPTION_CHEBYSHEV_STEPS, 0);
    SPX_TRY(spx_matrix_prepare(a, SPRAX_NO_TRANSPOSE, POWER_STEPS + (int64_t)LIKELY_USES * c->steps,
                               true));
    SPX_TRY(spx_dominant_eigenvalue(a, c->jacobi, POWER_STEPS, &c->upper));
    if (!isnormal(c->upper) && a->rows.global > 0)
        return sprax_fail(SPRAX_ERROR_NUMERIC, "chebyshev: found no eigenvalue but zero");
    c->upper = a->rows.global > 0 ? margin * c->upper : 1;
    /* k steps shrink the residual about 2.2 times on an interval of ratio 2 k^2. */
    c->lower = c->upper / (2.0L * c->steps * c->steps);
    return SPRAX_OK;
}

static sprax_status create(const sprax_problem *problem, void **self)
{
    chebyshev *c = *self = spx_alloc_zeroed(1, sizeof *c);
    return c ? build(problem, c) : SPRAX_ERROR_MEMORY;
}

/* d = alpha D^-1 r + beta d */
static sprax_status direct(const chebyshev *c, sprax_transpose op, long double alpha,
                           const sprax_vector *r, long double beta)
{
    if (c->jacobi) SPX_TRY(sprax_matrix_apply(c->jacobi, op, 1, r, 0, c->t));
    return sprax_vector_add(alpha, c->jacobi ? c->t : r, beta, c->d);
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    const chebyshev *c = self;
    const long double theta = (c->upper + c->lower) / 2, delta = (c->upper - c->lower) / 2;
    long double rho = delta / theta;
    SPX_TRY(spx_matrix_check_op(c->a, op));
    SPX_TRY(direct(c, op, 1 / theta, r, 0));
    SPX_TRY(sprax_vector_assign(1, c->d, z));
    for (int k = 1; k < c->steps; k++) {
        const long double rho_old = rho;
        rho = 1 / (2 * theta / delta - rho_old);
        SPX_TRY(spx_poll_interrupt());
        SPX_TRY(spx_matrix_residual(c->a, op, z, r, c->r, NULL));
        SPX_TRY(direct(c, op, 2 * rho / delta, c->r, rho * rho_old));
        SPX_TRY(sprax_vector_add(1, c->d, 1, z));
    }
    return SPRAX_OK;
}

static void describe(const void *self, char *line, size_t size)
{
    const chebyshev *c = self;
    spx_format(line, size, "%d steps for eigenvalues from %.3Lg to %.3Lg", c->steps, c->lower,
               c->upper);
}

const sprax_preconditioner spx_chebyshev = {.name = "chebyshev",
                                            .matrix_free = true,
                                            .on_device = true,
                                            .create = create,
                                            .apply = apply,
                                            .describe = describe,
                                            .destroy = destroy};
