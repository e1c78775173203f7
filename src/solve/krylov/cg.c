/* Conjugate gradients (Hestenes and Stiefel 1952; Algorithm 9.1), for Hermitian definite A and M.
 *
 * Only a zero curvature is a breakdown, so either sign of definiteness works. Without a
 * preconditioner an iteration makes three passes: the product with p^H q, r with its norm, and p
 * with x. */
#include "solve/krylov/methods.h"

#include <complex.h>
#include <math.h>

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *q = sprax_iteration_vector(it, SPRAX_LIKE_B); /* A p, and between times z */

    const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, b, q);
    sprax_step_copy(it, b, r);
    sprax_step_copy(it, z, p);
    sprax_number rho = sprax_step_dot(it, r, z);
    for (;;) {
        sprax_step_multiply(it, p, q);
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_dot(it, p, q));
        sprax_step_advance(it, alpha, p);
        sprax_step_add(it, sprax_minus(alpha), q, r);
        const sprax_number squared = sprax_step_dot(it, r, r);
        if (!sprax_iteration_next(it, sqrtl(creall(sprax_step_read(it, squared))))) return;

        z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, r, q);
        const sprax_number rho_old = rho;
        rho = z == r ? squared : sprax_step_dot(it, r, z);
        sprax_step_extend(it, z, sprax_step_ratio(it, rho, rho_old), p);
    }
}

const sprax_method spx_method_cg = {.name = "cg", .hermitian = true, .run = run};
