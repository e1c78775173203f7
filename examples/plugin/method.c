/* A method: the minimal residual iteration (Saad 2003, Algorithm 5.3). Each step goes as far along
 * the preconditioned residual as lowers the residual. */
#include "example.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *q = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_X);

    sprax_step_copy(it, b, r);
    do {
        const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, r, space);
        sprax_step_multiply(it, z, q);
        const sprax_number along = sprax_step_dot(it, q, r);
        const sprax_number alpha = sprax_step_ratio(it, along, sprax_step_dot(it, q, q));
        sprax_step_advance(it, alpha, z);
        sprax_step_add(it, sprax_minus(alpha), q, r);
    } while (sprax_iteration_next(it, sprax_step_norm(it, r)));
}

const sprax_method example_minimal_residual = {.name = "mr", .flexible = true, .run = run};
