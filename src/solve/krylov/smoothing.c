#include "solve/krylov/smoothing.h"

#include <math.h>

spx_qmr_smoothing spx_smoothing_start(sprax_iteration *it, const sprax_vector *b)
{
    spx_qmr_smoothing smooth = {.d = sprax_iteration_vector(it, SPRAX_LIKE_X)};
    smooth.r = sprax_iteration_vector(it, SPRAX_LIKE_B);
    sprax_step_copy(it, b, smooth.r);
    smooth.tau = sprax_step_norm(it, b);
    return smooth;
}

void spx_smoothing_step(sprax_iteration *it, spx_qmr_smoothing *smooth, sprax_number alpha,
                        const sprax_vector *p, const sprax_vector *rough_residual)
{
    const long double rough = sprax_step_norm(it, rough_residual);
    const long double both = hypotl(smooth->tau, rough);
    const long double c = both > 0 ? smooth->tau / both : 1, s = both > 0 ? rough / both : 0;
    sprax_step_combine(it, alpha, p, sprax_known(smooth->lag), smooth->d, smooth->d);
    sprax_step_advance(it, sprax_known(c * c), smooth->d);
    sprax_step_combine(it, sprax_known(c * c), rough_residual, sprax_known(s * s), smooth->r,
                       smooth->r);
    smooth->lag = s * s;
    smooth->tau *= s;
}
