/* Richardson's iteration (section 13.2.1), x = x + damping M^-1 (b - A x). The stationary methods
 * of chapter 4, and Kaczmarz's, are this iteration with the M of their splitting. */
#include "base/options.h"
#include "solve/krylov/methods.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    const double damping = spx_option_number(sprax_iteration_options(it), SPX_OPTION_DAMPING);
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_X);

    const sprax_vector *residual = b;
    do {
        const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, residual, space);
        sprax_step_advance(it, sprax_known(damping), z);
        sprax_step_residual(it, r);
        residual = r;
    } while (sprax_iteration_next(it, sprax_step_norm(it, r)));
}

const sprax_method spx_method_richardson = {.name = "richardson", .flexible = true, .run = run};
const sprax_method spx_method_jacobi = {.name = "jacobi", .splitting = "jacobi", .run = run};
const sprax_method spx_method_sor = {.name = "sor", .splitting = "sor", .run = run};
const sprax_method spx_method_kaczmarz = {.name = "kaczmarz", .splitting = "kaczmarz", .run = run};
