/* Biconjugate gradients (Fletcher 1976; Algorithm 7.3), and QMR without look-ahead (Freund and
 * Nachtigal 1991), whose iterates are those of BiCG, smoothed. Both run on A M^-1. */
#include "solve/krylov/methods.h"
#include "solve/krylov/smoothing.h"

#include <complex.h>

static sprax_number conjugated(sprax_iteration *it, sprax_number a)
{
    return sprax_known(conjl(sprax_step_read(it, a)));
}

/* `smooth` is NULL for BiCG itself. */
static void iterate(sprax_iteration *it, const sprax_vector *b, spx_qmr_smoothing *smooth)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *r_star = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p_star = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *q = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_number rho = sprax_known(0);

    sprax_step_copy(it, b, r);
    sprax_step_copy(it, b, r_star);
    for (;;) {
        const sprax_number rho_old = rho;
        rho = sprax_step_dot(it, r_star, r);
        const sprax_number beta = spx_direction_weight(it, rho, rho_old);
        sprax_step_extend(it, r, beta, p);
        sprax_step_extend(it, r_star, conjugated(it, beta), p_star);

        const sprax_vector *p_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, p, space);
        sprax_step_multiply(it, p_hat, q);
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_dot(it, p_star, q));
        sprax_step_add(it, sprax_minus(alpha), q, r);
        if (smooth)
            spx_smoothing_step(it, smooth, alpha, p_hat, r);
        else
            sprax_step_advance(it, alpha, p_hat);
        if (!sprax_iteration_next(it, sprax_step_norm(it, smooth ? smooth->r : r))) return;

        sprax_step_apply(it, SPRAX_ADJOINT, sprax_known(1), p_star, sprax_known(0), q);
        const sprax_vector *q_star = sprax_step_precondition(it, SPRAX_ADJOINT, q, space);
        sprax_step_add(it, sprax_minus(conjugated(it, alpha)), q_star, r_star);
    }
}

static void run_bicg(sprax_iteration *it, const sprax_vector *b)
{
    iterate(it, b, NULL);
}

static void run_qmr(sprax_iteration *it, const sprax_vector *b)
{
    spx_qmr_smoothing smooth = spx_smoothing_start(it, b);
    iterate(it, b, &smooth);
}

const sprax_method spx_method_bicg = {.name = "bicg", .transposes = true, .run = run_bicg};
const sprax_method spx_method_qmr = {.name = "qmr", .transposes = true, .run = run_qmr};
