/* Quasi-minimal residual smoothing (Zhou and Walker 1994). It turns the steps of BiCG into those of
 * QMR, and the half steps of CGS into those of TFQMR. */
#ifndef SPX_SOLVE_KRYLOV_SMOOTHING_H
#define SPX_SOLVE_KRYLOV_SMOOTHING_H

#include <sprax/method.h>

typedef struct {
    sprax_vector *d; /* lag times d is the rough iterate less the smooth one */
    sprax_vector *r; /* the smooth iterate's residual */
    long double tau, lag;
} spx_qmr_smoothing;

spx_qmr_smoothing spx_smoothing_start(sprax_iteration *it, const sprax_vector *b);

/* Advances x, given that the rough iterate has moved by alpha p and now has this residual. */
void spx_smoothing_step(sprax_iteration *it, spx_qmr_smoothing *smooth, sprax_number alpha,
                        const sprax_vector *p, const sprax_vector *rough_residual);

#endif
