/* In a solid, the true positions are the only null vector of M (strain.h) besides shifts. CG on
 * M x = 0, from a smooth field, leaves that vector. Its preconditioner is scalar multigrid on L.
 *
 * The quotient x^T M x / x^T L x, strain over gradient, verifies the result: where it stays large,
 * A is no solid's stiffness matrix. */
#include "solve/amg/positions.h"
#include "base/hash.h"
#include "base/status.h"
#include "solve/amg/strain.h"
#include "solve/preconditioner.h"

#include <complex.h>
#include <math.h>

/* The quotient may rest or rise for some steps, while CG parts the positions from a slow bending.
 */
enum { MOST_STEPS = 30, LIKELY_STEPS = 8, PATIENCE = 10 };

enum { X, MX, P, MP, Z, BEST, FIELDS };

typedef struct {
    spx_strain strain;
    sprax_matrix *cycle;
    sprax_vector *field[FIELDS];
} recovery;

static sprax_status fill_noise(sprax_vector *x)
{
    spx_accesses open = {0};
    double *value = spx_open(&open, x, SPRAX_WRITE_ONLY);
    const uint64_t seed = (uint64_t)spx_extent_first(x->rows);
    for (int64_t i = 0; value && i < spx_vector_length(x); i++)
        value[i] = 2 * spx_random_fraction(seed, i) - 1;
    return spx_close(&open);
}

/* Makes the columns of x orthonormal under L, by Gram-Schmidt. */
static sprax_status orthonormalise(const sprax_matrix *laplacian, sprax_vector *x, sprax_vector *lx)
{
    for (int64_t j = 0; j < x->columns; j++) {
        sprax_vector u = spx_vector_columns(x, j, 1), lu = spx_vector_columns(lx, j, 1);
        sprax_scalar overlap = 0;
        for (int64_t k = 0; k < j; k++) {
            const sprax_vector v = spx_vector_columns(x, k, 1), lv = spx_vector_columns(lx, k, 1);
            SPX_TRY(sprax_vector_dot(&lv, &u, &overlap));
            SPX_TRY(sprax_vector_add(-overlap, &v, 1, &u));
        }
        SPX_TRY(sprax_matrix_multiply(laplacian, &u, &lu));
        SPX_TRY(sprax_vector_dot(&lu, &u, &overlap));
        const long double factor = creall(overlap) != 0 ? 1 / sqrtl(cabsl(overlap)) : 0;
        SPX_TRY(sprax_vector_assign(factor, &u, &u));
        SPX_TRY(sprax_vector_assign(copysignl(factor, creall(overlap)), &lu, &lu));
    }
    return SPRAX_OK;
}

/* The eigenvector of least size, by the power method on trace(m) I - m, for a definite m. */
static void least_eigenvector(int n, double m[SPX_MOST_MIXTURES][SPX_MOST_MIXTURES], double *v)
{
    enum { STEPS = 1000 };
    double trace = 0;
    for (int p = 0; p < n; p++) {
        trace += m[p][p];
        v[p] = 1 + p * p;
    }
    for (int step = 0; step < STEPS && isnormal(trace); step++) {
        double next[SPX_MOST_MIXTURES] = {0}, length = 0;
        for (int p = 0; p < n; p++) {
            next[p] = v[p];
            for (int q = 0; q < n; q++) next[p] -= m[p][q] / trace * v[q];
            length = hypot(length, next[p]);
        }
        for (int p = 0; p < n; p++) v[p] = next[p] / length;
    }
}

/* X becomes the mixture of Z's columns that has the least quotient. CG keeps what its start holds
 * of the positions, and a field that is merely random may hold next to nothing. */
static sprax_status mix_columns(const recovery *r)
{
    const int axes = r->strain.axes;
    double m[SPX_MOST_MIXTURES][SPX_MOST_MIXTURES], weight[SPX_MOST_MIXTURES] = {0};
    SPX_TRY(orthonormalise(r->strain.laplacian, r->field[Z], r->field[X]));
    SPX_TRY(spx_strain_project(&r->strain, r->field[Z], m));
    least_eigenvector(axes * axes, m, weight);
    for (int p = 0; p < axes * axes; p++) {
        const sprax_vector from = spx_vector_columns(r->field[Z], p / axes, 1);
        sprax_vector to = spx_vector_columns(r->field[X], p % axes, 1);
        SPX_TRY(sprax_vector_add(weight[p], &from, p >= axes, &to));
    }
    return SPRAX_OK;
}

static sprax_status start(const recovery *r)
{
    enum { SMOOTHINGS = 2 };
    sprax_vector *const *f = r->field;
    SPX_TRY(fill_noise(f[Z]));
    for (int k = 0; k < SMOOTHINGS; k++) {
        SPX_TRY(sprax_vector_assign(1, f[Z], f[X]));
        SPX_TRY(spx_field_take_off_mean(f[X]));
        SPX_TRY(sprax_matrix_multiply(r->cycle, f[X], f[Z]));
    }
    SPX_TRY(spx_strain_centre(&r->strain, f[Z]));
    SPX_TRY(mix_columns(r));
    return spx_strain_apply(&r->strain, f[X], f[MX]);
}

/* A failure sticks in `status`. */
static double dot(const recovery *r, int x, int y, sprax_status *status)
{
    sprax_scalar sum = 0;
    if (*status == SPRAX_OK) *status = sprax_vector_dot(r->field[x], r->field[y], &sum);
    return (double)creall(sum);
}

/* One step of CG on M x = 0. `rho` is the last step's, or 0 at first and after a breakdown. */
static sprax_status descend(const recovery *r, double *rho)
{
    sprax_vector *const *f = r->field;
    const double earlier = *rho;
    sprax_status status = sprax_matrix_multiply(r->cycle, f[MX], f[Z]);
    if (status == SPRAX_OK) status = spx_strain_centre(&r->strain, f[Z]);
    const double slope = dot(r, MX, Z, &status);
    if (status != SPRAX_OK) return status;
    SPX_TRY(sprax_vector_add(1, f[Z], earlier != 0 ? slope / earlier : 0, f[P]));
    status = spx_strain_apply(&r->strain, f[P], f[MP]);
    const double alpha = slope / dot(r, P, MP, &status);
    *rho = isfinite(alpha) && alpha > 0 ? slope : 0;
    if (status != SPRAX_OK || *rho == 0) return status;
    SPX_TRY(sprax_vector_add(-alpha, f[P], 1, f[X]));
    return sprax_vector_add(-alpha, f[MP], 1, f[MX]);
}

/* An arbitrary field has a quotient near 1 - 1 / axes. Cutting several supports is inexact, so
 * that of the positions may lie a little below 0. */
static sprax_status search(const recovery *r, bool *found)
{
    const double accurate = 0.003, useful = 0.1, progress = 0.95;
    sprax_vector *const *f = r->field;
    sprax_status status = start(r);
    double rho = 0, quotient = HUGE_VAL, best = HUGE_VAL;
    for (int step = 0, idle = 0; step < MOST_STEPS && status == SPRAX_OK; step++) {
        const double before = quotient;
        status = spx_poll_interrupt();
        if (status == SPRAX_OK) status = descend(r, &rho);
        if (status == SPRAX_OK) status = sprax_matrix_multiply(r->strain.laplacian, f[X], f[Z]);
        quotient = dot(r, X, MX, &status) / dot(r, X, Z, &status);
        idle = quotient < progress * best ? 0 : idle + 1;
        if (idle == 0) best = quotient;
        if (idle == 0 && status == SPRAX_OK) status = sprax_vector_assign(1, f[X], f[BEST]);
        const bool settled = quotient < accurate && before - quotient < accurate / 2;
        if (rho == 0 || settled || !(quotient > -accurate) || idle > (best < useful ? PATIENCE : 0))
            break;
    }
    *found = fabs(best) < useful;
    return status;
}

static sprax_status prepare(recovery *r)
{
    sprax_matrix *laplacian = r->strain.laplacian;
    const int axes = r->strain.axes;
    const sprax_problem scalar = {
        .a = laplacian, .options = laplacian->options, .hermitian = true, .symmetric = true};
    SPX_TRY(sprax_options_parse(
        laplacian->options,
        "amg_block_size=1 amg_degree=1 amg_coarsest=auto amg_coarsest_rows=150"));
    SPX_TRY(spx_preconditioner_create(&spx_amg, &scalar, &r->cycle));
    SPX_TRY(spx_matrix_prepare(laplacian, SPRAX_NO_TRANSPOSE, (int64_t)axes * LIKELY_STEPS, true));
    SPX_TRY(spx_matrix_prepare(r->strain.a, SPRAX_NO_TRANSPOSE, 4 * (int64_t)LIKELY_STEPS, true));
    for (int k = 0; k < FIELDS; k++)
        SPX_TRY(spx_vector_allocate(SPRAX_DOUBLE, laplacian->rows, axes, &r->field[k]));
    return SPRAX_OK;
}

sprax_status spx_recover_positions(const sprax_problem *problem, int axes, long double scale,
                                   sprax_vector **positions)
{
    *positions = NULL;
    if (axes < 2 || axes > SPX_MOST_AXES || !problem->hermitian ||
        sprax_type_is_complex(problem->a->type))
        return SPRAX_OK;
    recovery r = {0};
    bool found = false;
    sprax_status status = spx_strain_create(problem, axes, scale, &r.strain);
    if (status == SPRAX_OK) status = prepare(&r);
    if (status == SPRAX_OK) status = search(&r, &found);
    if (status == SPRAX_OK && found) {
        *positions = r.field[BEST];
        r.field[BEST] = NULL;
    }
    for (int k = 0; k < FIELDS; k++) sprax_vector_destroy(&r.field[k]);
    sprax_matrix_destroy(&r.cycle);
    spx_strain_free(&r.strain);
    return status;
}
