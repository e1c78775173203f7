/* The largest eigenvalue of D A, from the Lanczos matrix that a few steps of CG define (Saad 2003,
 * section 6.7.3). */
#include "base/status.h"
#include "solve/amg/hierarchy.h"

#include <complex.h>
#include <math.h>

enum { STEPS = 5 };

typedef struct {
    int count;
    double diagonal[STEPS], coupling[STEPS]; /* coupling[k]: the square of entry (k - 1, k) */
} tridiagonal;

/* By bisection: t is above every eigenvalue when all the pivots of t I - T are positive. */
static double largest_eigenvalue(const tridiagonal *m, double high)
{
    enum { HALVINGS = 16 };
    double low = 0;
    for (int halving = 0; halving < HALVINGS; halving++) {
        const double t = (low + high) / 2;
        double pivot = 1;
        for (int k = 0; k < m->count && pivot > 0; k++)
            pivot = t - m->diagonal[k] - m->coupling[k] / pivot;
        *(pivot > 0 ? &high : &low) = t;
    }
    return high;
}

typedef struct {
    const spx_coarsening_kernels *kernels;
    int64_t first;
    const float *scale;
    void *x;
} noise;

static void fill_part(void *data, spx_part part)
{
    const noise *job = data;
    job->kernels->fill_noise(job->first, part.begin, part.end, job->scale, job->x);
}

static sprax_status fill_noise(const float *scale, sprax_vector *x)
{
    spx_accesses open = {0};
    noise job = {spx_kernels(&spx_coarsening_group, x->type), spx_extent_first(x->rows), scale,
                 spx_open(&open, x, SPRAX_WRITE_ONLY)};
    if (open.status == SPRAX_OK)
        spx_parallel_for(spx_parts_for(x->rows.local), x->rows.local, fill_part, &job);
    return spx_close(&open);
}

sprax_status spx_level_radius(const spx_level *level, const float *scale, double *radius)
{
    sprax_vector *r = level->b, *p = level->x, *q = level->spare;
    tridiagonal lanczos = {0};
    double rho_old = 0, alpha_old = 1;
    SPX_TRY(fill_noise(scale, r));
    for (int k = 0; k < STEPS; k++) {
        sprax_scalar rho = 0, curvature = 0;
        SPX_TRY(sprax_vector_multiply(level->d, r, q));
        SPX_TRY(sprax_vector_dot(r, q, &rho));
        const double beta = k > 0 ? (double)creall(rho) / rho_old : 0;
        SPX_TRY(sprax_vector_add(1, q, beta, p));
        SPX_TRY(sprax_matrix_multiply(level->a, p, q));
        SPX_TRY(sprax_vector_dot(p, q, &curvature));
        const double alpha = (double)(creall(rho) / creall(curvature));
        if (!(alpha > 0 && beta >= 0 && isfinite(alpha))) break;
        SPX_TRY(sprax_vector_add(-alpha, q, 1, r));
        lanczos.diagonal[k] = 1 / alpha + beta / alpha_old;
        lanczos.coupling[lanczos.count++] = beta / (alpha_old * alpha_old);
        rho_old = (double)creall(rho);
        alpha_old = alpha;
    }
    *radius = lanczos.count == STEPS ? largest_eigenvalue(&lanczos, level->radius) : level->radius;
    return SPRAX_OK;
}
