/* Pipelined conjugate gradients (Ghysels and Vanroose 2014, Algorithm 4, and Algorithm 3 where
 * there is no preconditioner). The sums of an iteration travel among the ranks as one reduction,
 * during its preconditioner and product. That costs three more vectors than CG (six with a
 * preconditioner) and their updates, so it pays only where the wait for a sum is what binds.
 *
 * With u = M^-1 r, the recurrences keep w = A u, s = A p, q = M^-1 s and z = A q. We add ||r|| to
 * the sums. And since a preconditioner in single precision is linear to only a few digits, we
 * compute u, w, q and z afresh each time the residual has lost that many. */
#include "solve/krylov/methods.h"

#include <complex.h>
#include <math.h>

enum { R, U, W, M, N, P, S, Q, Z, VECTORS };

static const long double renewal = 1e-4L;

static void renew(sprax_iteration *it, sprax_vector *const *v)
{
    sprax_step_multiply(it, sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v[R], v[U]), v[W]);
    sprax_step_multiply(it, sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v[S], v[Q]), v[Z]);
}

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *v[VECTORS];
    for (int i = 0; i < VECTORS; i++) v[i] = sprax_iteration_vector(it, SPRAX_LIKE_B);

    sprax_step_copy(it, b, v[R]);
    const sprax_vector *u = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v[R], v[U]);
    const bool preconditioned = u != v[R];
    sprax_step_multiply(it, u, v[W]);
    sprax_scalar gamma_old = 0, alpha = 0;
    long double renewed_at = 1;
    for (bool first = true;; first = false) {
        const sprax_number squared = sprax_step_dot(it, v[R], v[R]);
        const sprax_number r_u = preconditioned ? sprax_step_dot(it, v[R], u) : squared;
        const sprax_number w_u = sprax_step_dot(it, u, v[W]);
        sprax_step_start_sums(it);
        const sprax_vector *m = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v[W], v[M]);
        sprax_step_multiply(it, m, v[N]);

        const long double residual = sqrtl(creall(sprax_step_read(it, squared)));
        if (!first && !sprax_iteration_next(it, residual)) return;
        const sprax_scalar gamma = sprax_step_read(it, r_u);
        const sprax_scalar beta = first ? 0 : gamma / gamma_old;
        const sprax_scalar curvature =
            sprax_step_read(it, w_u) - (first ? 0 : beta * gamma / alpha);
        if (curvature == 0) return;
        alpha = gamma / curvature;
        gamma_old = gamma;

        sprax_step_extend(it, v[N], sprax_known(beta), v[Z]);
        if (preconditioned) sprax_step_extend(it, m, sprax_known(beta), v[Q]);
        sprax_step_extend(it, v[W], sprax_known(beta), v[S]);
        sprax_step_extend(it, u, sprax_known(beta), v[P]);
        sprax_step_advance(it, sprax_known(alpha), v[P]);
        sprax_step_add(it, sprax_known(-alpha), v[S], v[R]);
        if (preconditioned) sprax_step_add(it, sprax_known(-alpha), v[Q], v[U]);
        sprax_step_add(it, sprax_known(-alpha), v[Z], v[W]);
        if (!preconditioned || residual > renewal * renewed_at) continue;
        renew(it, v);
        renewed_at = residual;
    }
}

const sprax_method spx_method_pipelined_cg = {
    .name = "pipelined-cg", .hermitian = true, .run = run};
