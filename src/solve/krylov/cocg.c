/* Conjugate orthogonal conjugate gradients (van der Vorst and Melissen 1990), for A = A^T and
 * M = M^T: conjugate gradients with x^T y in the place of x^H y. */
#include "solve/krylov/methods.h"

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *p = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *q = sprax_iteration_vector(it, SPRAX_LIKE_B); /* A p, and between times z */
    sprax_number rho = sprax_known(0);

    sprax_step_copy(it, b, r);
    do {
        const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, r, q);
        const sprax_number rho_old = rho;
        rho = sprax_step_bilinear(it, r, z);
        sprax_step_extend(it, z, spx_direction_weight(it, rho, rho_old), p);

        sprax_step_multiply(it, p, q);
        const sprax_number alpha = sprax_step_ratio(it, rho, sprax_step_bilinear(it, p, q));
        sprax_step_advance(it, alpha, p);
        sprax_step_add(it, sprax_minus(alpha), q, r);
    } while (sprax_iteration_next(it, sprax_step_norm(it, r)));
}

const sprax_method spx_method_cocg = {.name = "cocg", .symmetric = true, .run = run};
