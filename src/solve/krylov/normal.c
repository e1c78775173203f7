/* Conjugate gradients on the normal equations of B = A M^-1, which are never formed: CGNR
 * (Algorithm 8.4) on B^H B minimises the residual, and CGNE (Craig's method; Algorithm 8.5) on
 * B B^H the error. They differ only in their two sums. CGNE needs b in the range of A. */
#include "solve/krylov/methods.h"

static void iterate(sprax_iteration *it, const sprax_vector *b, bool least_residual)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *w = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *s = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_number rho = sprax_known(0);

    sprax_step_copy(it, b, r);
    sprax_step_apply(it, SPRAX_ADJOINT, sprax_known(1), r, sprax_known(0), s);
    do {
        const sprax_vector *z = sprax_step_precondition(it, SPRAX_ADJOINT, s, space);
        const sprax_number rho_old = rho;
        rho = least_residual ? sprax_step_dot(it, z, z) : sprax_step_dot(it, r, r);
        sprax_step_extend(it, z, spx_direction_weight(it, rho, rho_old), p);

        const sprax_vector *p_hat = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, p, space);
        sprax_step_multiply(it, p_hat, w);
        const sprax_vector *image = least_residual ? w : p;
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_dot(it, image, image));
        sprax_step_advance(it, alpha, p_hat);
        sprax_step_add(it, sprax_minus(alpha), w, r);
        sprax_step_apply(it, SPRAX_ADJOINT, sprax_known(1), r, sprax_known(0), s);
    } while (sprax_iteration_next(it, sprax_step_norm(it, sprax_iteration_is_square(it) ? r : s)));
}

static void run_cgnr(sprax_iteration *it, const sprax_vector *b)
{
    iterate(it, b, true);
}

static void run_cgne(sprax_iteration *it, const sprax_vector *b)
{
    iterate(it, b, false);
}

const sprax_method spx_method_cgnr = {
    .name = "cgnr", .least_squares = true, .transposes = true, .run = run_cgnr};
const sprax_method spx_method_cgne = {
    .name = "cgne", .least_squares = true, .transposes = true, .run = run_cgne};
