/* Transpose-free QMR (Freund 1993; Algorithm 7.8), preconditioned on the right. An iteration is
 * two of the book's steps, and so takes two products as CGS does. It reports the updated residual,
 * which is tighter than the usual bound. */
#include "solve/krylov/methods.h"
#include "solve/krylov/smoothing.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *w = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *u = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *v = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *au = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_B);
    spx_qmr_smoothing smooth = spx_smoothing_start(it, b);
    sprax_number rho = sprax_known(0);

    sprax_step_copy(it, b, w);
    do {
        const sprax_number rho_old = rho;
        rho = sprax_step_dot(it, b, w);
        const sprax_number beta = spx_direction_weight(it, rho, rho_old);
        if (rho_old.slot != 0) sprax_step_extend(it, au, beta, v);
        sprax_step_extend(it, w, beta, u);
        const sprax_vector *u_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, u, space);
        sprax_step_multiply(it, u_hat, au);
        sprax_step_extend(it, au, beta, v); /* v = A u + beta (A u_old + beta v) */
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_dot(it, b, v));
        sprax_step_add(it, sprax_minus(alpha), au, w);
        spx_smoothing_step(it, &smooth, alpha, u_hat, w);

        sprax_step_add(it, sprax_minus(alpha), v, u);
        u_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, u, space);
        sprax_step_multiply(it, u_hat, au);
        sprax_step_add(it, sprax_minus(alpha), au, w);
        spx_smoothing_step(it, &smooth, alpha, u_hat, w);
    } while (sprax_iteration_next(it, sprax_step_norm(it, smooth.r)));
}

const sprax_method spx_method_tfqmr = {.name = "tfqmr", .run = run};
