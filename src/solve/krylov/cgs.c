/* Conjugate gradients squared (Sonneveld 1989; Algorithm 7.6), preconditioned on the right, with
 * b as the shadow residual. */
#include "solve/krylov/methods.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *q = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *u = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_B);
    const sprax_number one = sprax_known(1);
    sprax_number rho = sprax_known(0);

    sprax_step_copy(it, b, r);
    do {
        const sprax_number rho_old = rho;
        rho = sprax_step_dot(it, b, r);
        const sprax_number beta = spx_direction_weight(it, rho, rho_old);
        sprax_step_combine(it, one, r, beta, q, u);
        if (rho_old.slot != 0) sprax_step_extend(it, q, beta, p);
        sprax_step_extend(it, u, beta, p); /* p = u + beta (q + beta p) */

        sprax_step_multiply(it, sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, p, space), q);
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_dot(it, b, q));
        sprax_step_extend(it, u, sprax_minus(alpha), q); /* q = u - alpha A p */
        sprax_step_add(it, one, q, u);

        const sprax_vector *u_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, u, space);
        sprax_step_advance(it, alpha, u_hat);
        sprax_step_apply(it, SPRAX_NO_TRANSPOSE, sprax_minus(alpha), u_hat, one, r);
    } while (sprax_iteration_next(it, sprax_step_norm(it, r)));
}

const sprax_method spx_method_cgs = {.name = "cgs", .run = run};
