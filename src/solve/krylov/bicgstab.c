/* BiCGStab (van der Vorst 1992; Algorithm 7.7), preconditioned on the right. s shares the space of
 * r, and b itself is the shadow residual. x and r are updated with the same preconditioned
 * vectors, so they stay consistent even where the preconditioner varies. */
#include "solve/krylov/methods.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *v = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *t = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p_space = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *s_space = sprax_iteration_vector(it, SPRAX_LIKE_B);

    sprax_step_copy(it, b, r);
    sprax_step_copy(it, b, p);
    sprax_number rho = sprax_step_dot(it, b, b);
    for (;;) {
        const sprax_vector *p_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, p, p_space);
        sprax_step_multiply(it, p_hat, v);
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_dot(it, b, v));
        sprax_step_advance(it, alpha, p_hat);
        sprax_step_add(it, sprax_minus(alpha), v, r); /* s */
        if (sprax_step_norm(it, r) == 0) {
            sprax_iteration_next(it, 0);
            return;
        }

        const sprax_vector *s_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, r, s_space);
        sprax_step_multiply(it, s_hat, t);
        const sprax_number along = sprax_step_dot(it, t, r);
        const sprax_number omega = sprax_step_ratio(it, along, sprax_step_dot(it, t, t));
        sprax_step_advance(it, omega, s_hat);
        sprax_step_add(it, sprax_minus(omega), t, r);
        const sprax_number rho_old = rho;
        rho = sprax_step_dot(it, b, r);
        if (!sprax_iteration_next(it, sprax_step_norm(it, r))) return;

        const sprax_number beta = sprax_step_times(it, sprax_step_ratio(it, rho, rho_old),
                                                   sprax_step_ratio(it, alpha, omega));
        sprax_step_add(it, sprax_minus(omega), v, p);
        sprax_step_extend(it, r, beta, p);
    }
}

const sprax_method spx_method_bicgstab = {.name = "bicgstab", .run = run};
