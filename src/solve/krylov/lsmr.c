/* LSMR (Fong and Saunders 2011), without damping: MINRES on the normal equations, by Golub-Kahan
 * bidiagonalisation of A M^-1. Without a preconditioner x has minimum norm.
 *
 * u and v stay unnormalised, with lengths beta and alpha. With a preconditioner the recurrence
 * gives ||M^-H A^H r||; it is reported in the proportion that the two norms have at the start. */
#include "base/scalar.h"
#include "solve/krylov/methods.h"

#include <math.h>

/* The paper's scalars, as the last iteration left them. */
typedef struct {
    long double alpha_bar, zeta, zeta_bar, rho, rho_bar, c_bar, s_bar;
    long double beta_dd, beta_d, rho_d, tau_tilde, theta_tilde; /* for ||r|| */
} rotations;

typedef struct {
    long double h_bar, x, h; /* the weights in the three vector updates */
    long double residual;    /* ||r|| */
} weights;

/* The paper's third rotation, from which ||r|| follows. c and s are the first rotation. */
static long double residual_norm(rotations *q, long double c, long double s, long double theta_bar,
                                 long double zeta_old)
{
    const long double beta_hat = c * q->beta_dd;
    const long double rho_tilde = hypotl(q->rho_d, theta_bar);
    const long double c_tilde = q->rho_d / rho_tilde, s_tilde = theta_bar / rho_tilde;
    q->beta_dd *= -s;
    q->tau_tilde = (zeta_old - q->theta_tilde * q->tau_tilde) / rho_tilde;
    q->theta_tilde = s_tilde * q->rho_bar;
    q->rho_d = c_tilde * q->rho_bar;
    q->beta_d = c_tilde * beta_hat - s_tilde * q->beta_d;
    const long double tau_d = (q->zeta - q->theta_tilde * q->tau_tilde) / q->rho_d;
    return hypotl(q->beta_d - tau_d, q->beta_dd);
}

static weights rotate(rotations *q, long double alpha, long double beta)
{
    const rotations old = *q;
    q->rho = hypotl(old.alpha_bar, beta);
    const long double c = old.alpha_bar / q->rho, s = beta / q->rho, theta = s * alpha;
    q->alpha_bar = c * alpha;

    const long double theta_bar = old.s_bar * q->rho;
    q->rho_bar = hypotl(old.c_bar * q->rho, theta);
    q->c_bar = old.c_bar * q->rho / q->rho_bar;
    q->s_bar = theta / q->rho_bar;
    q->zeta = q->c_bar * old.zeta_bar;
    q->zeta_bar = -q->s_bar * old.zeta_bar;
    return (weights){.h_bar = -theta_bar * q->rho / (old.rho * old.rho_bar),
                     .x = q->zeta / (q->rho * q->rho_bar),
                     .h = -theta / q->rho,
                     .residual = residual_norm(q, c, s, theta_bar, old.zeta)};
}

static long double inverse_or_zero(long double a)
{
    return a > 0 ? 1 / a : 0;
}

static void run(sprax_iteration *it, const sprax_vector *b)
{
    sprax_vector *u = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_vector *v = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_vector *h = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_vector *h_bar = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_vector *t = sprax_iteration_vector(it, SPRAX_LIKE_X);
    sprax_vector *space = sprax_iteration_vector(it, SPRAX_LIKE_X);
    const sprax_number zero = sprax_known(0);

    sprax_step_copy(it, b, u);
    long double beta = sprax_step_norm(it, u);
    sprax_step_apply(it, SPRAX_ADJOINT, sprax_known(1 / beta), u, zero, t);
    const long double plain = sprax_step_norm(it, t);
    sprax_step_copy(it, sprax_step_precondition(it, SPRAX_ADJOINT, t, space), v);
    long double alpha = sprax_step_norm(it, v);
    const long double proportion = plain * inverse_or_zero(alpha);
    const long double noise = spx_type_epsilon(sprax_vector_type(b));
    rotations q = {.alpha_bar = alpha,
                   .zeta_bar = alpha * beta,
                   .rho = 1,
                   .rho_bar = 1,
                   .c_bar = 1,
                   .beta_dd = beta,
                   .rho_d = 1};
    weights weight = {0};
    long double norm = alpha; /* about that of A M^-1 */

    /* Once A^H r is rounding noise, further steps would only gather the null space into x. */
    while (alpha > 0 && beta > 0 && fabsl(q.zeta_bar) > noise * norm * weight.residual) {
        const sprax_vector *z = sprax_step_precondition(it, SPRAX_NO_TRANSPOSE, v, space);
        sprax_step_combine(it, sprax_known(1 / alpha), z, sprax_known(weight.h), h, h);
        sprax_step_apply(it, SPRAX_NO_TRANSPOSE, sprax_known(1 / alpha), z,
                         sprax_known(-alpha / beta), u);
        beta = sprax_step_norm(it, u);
        sprax_step_apply(it, SPRAX_ADJOINT, sprax_known(inverse_or_zero(beta)), u, zero, t);
        sprax_step_extend(it, sprax_step_precondition(it, SPRAX_ADJOINT, t, space),
                          sprax_known(-beta / alpha), v);
        alpha = sprax_step_norm(it, v);
        norm = fmaxl(norm, hypotl(alpha, beta));

        weight = rotate(&q, alpha, beta);
        sprax_step_extend(it, h, sprax_known(weight.h_bar), h_bar);
        sprax_step_advance(it, sprax_known(weight.x), h_bar);
        const long double normal = proportion * fabsl(q.zeta_bar);
        if (!sprax_iteration_next(it, sprax_iteration_is_square(it) ? weight.residual : normal))
            return;
    }
}

const sprax_method spx_method_lsmr = {
    .name = "lsmr", .least_squares = true, .transposes = true, .run = run};
