/* MINRES (Paige and Saunders 1975), for Hermitian A and a definite M, of either sign.
 *
 * It minimises the residual in the norm of M^-1. With a preconditioner the residual itself is
 * therefore kept too, by r = s^2 r - phi c v / beta, to report its 2-norm. The Lanczos vectors v
 * stay unnormalised, with length beta. */
#include "solve/krylov/methods.h"

#include <complex.h>
#include <math.h>

typedef struct {
    long double c, s;
} rotation;

static void exchange(sprax_vector **x, sprax_vector **y)
{
    sprax_vector *first = *x;
    *x = *y;
    *y = first;
}

static long double real_dot(sprax_iteration *it, const sprax_vector *x, const sprax_vector *y)
{
    return creall(sprax_step_read(it, sprax_step_dot(it, x, y)));
}

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *v = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *v_old = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *w = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *w_old = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *r = sprax_iteration_vector(it, SPRAX_LIKE_B);

    sprax_step_copy(it, b, v);
    const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v, space);
    const bool preconditioned = z != v;
    if (preconditioned) sprax_step_copy(it, b, r);
    const long double first = real_dot(it, v, z), sign = copysignl(1, first);
    long double beta = sqrtl(fabsl(first)), beta_old = INFINITY, phi = beta;
    long double gamma = 1, gamma_old = 1; /* the directions are w / gamma */
    rotation last = {1, 0}, before = {1, 0};

    while (beta > 0) {
        /* Lanczos, with u = sign z / beta: v' = A u - (alpha / beta) v - (beta / beta_old) v_old */
        sprax_step_apply(it, SPRAX_NO_TRANSPOSE, sprax_known(sign / beta), z,
                         sprax_known(-beta / beta_old), v_old);
        const long double alpha = sign / beta * real_dot(it, z, v_old);
        sprax_step_add(it, sprax_known(-alpha / beta), v, v_old);
        exchange(&v, &v_old);

        /* The last two rotations meet the new column (beta, alpha) of the tridiagonal matrix. */
        const long double above = isinf(beta_old) ? 0 : beta;
        const long double epsilon = before.s * above;
        const long double delta = last.c * before.c * above + last.s * alpha;
        const long double gamma_bar = last.c * alpha - last.s * before.c * above;
        sprax_step_combine(it, sprax_known(sign / beta), z, sprax_known(-epsilon / gamma_old),
                           w_old, w_old);
        if (delta != 0) sprax_step_add(it, sprax_known(-delta / gamma), w, w_old);
        exchange(&w, &w_old);

        z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v, space);
        const long double squared = sign * real_dot(it, v, z);
        if (squared < 0) return; /* M is not definite */
        beta_old = beta;
        beta = sqrtl(squared);
        gamma_old = gamma;
        gamma = hypotl(gamma_bar, beta);
        if (gamma == 0) return;
        before = last;
        last = (rotation){gamma_bar / gamma, beta / gamma};

        sprax_step_advance(it, sprax_known(last.c * phi / gamma), w);
        if (preconditioned)
            sprax_step_combine(it, sprax_known(-phi * last.c / gamma), v,
                               sprax_known(last.s * last.s), r, r);
        phi *= -last.s;
        if (!sprax_iteration_next(it, preconditioned ? sprax_step_norm(it, r) : fabsl(phi))) return;
    }
}

const sprax_method spx_method_minres = {.name = "minres", .hermitian = true, .run = run};
