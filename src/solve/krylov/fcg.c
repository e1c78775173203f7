/* Flexible conjugate gradients (Notay 2000), keeping one old direction. Each direction is made
 * conjugate to the last explicitly, so the preconditioner may vary or be only nearly Hermitian.
 * That costs one more vector and two more sums than CG, and no more passes. */
#include "solve/krylov/methods.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *q = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_B);

    sprax_step_copy(it, sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, b, space), p);
    sprax_step_copy(it, b, r);
    for (;;) {
        const sprax_number slope = sprax_step_dot(it, p, r);
        sprax_step_multiply(it, p, q);
        const sprax_number curvature = sprax_step_dot(it, p, q);
        const sprax_number alpha = sprax_step_ratio(it, slope, curvature);
        sprax_step_advance(it, alpha, p);
        sprax_step_add(it, sprax_minus(alpha), q, r);
        if (!sprax_iteration_next(it, sprax_step_norm(it, r))) return;

        const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, r, space);
        const sprax_number overlap = sprax_step_ratio(it, sprax_step_dot(it, q, z), curvature);
        sprax_step_extend(it, z, sprax_minus(overlap), p);
    }
}

const sprax_method spx_method_fcg = {
    .name = "fcg", .flexible = true, .hermitian = true, .run = run};
