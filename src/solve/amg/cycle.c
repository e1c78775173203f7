/* The multigrid cycle. It smooths with Chebyshev polynomials of the fourth kind (Lottes 2023),
 * which need only an upper bound on the spectrum, in the three-term form
 *
 *     x_(k+1) = x_k + (2k - 1) / (2k + 3) (x_k - x_(k-1))
 *                   + (8k + 4) / ((2k + 3) radius) D (b - A x_k)
 *
 * so that a step is one product with its update fused in. Those polynomials grow off the real
 * axis, so an unsymmetric matrix gets plain steps of l1-Jacobi. */
#include "base/status.h"
#include "kernel/smoother_kernels.h"
#include "linalg/device.h"
#include "linalg/ranks/shared.h"
#include "solve/amg/hierarchy.h"

typedef struct {
    const spx_smoother_kernels *kernels;
    sprax_type type;
    double momentum, step;
    const void *d, *b, *x, *previous;
    void *next;
} update;

static const void *at(const update *u, const void *values, int64_t i)
{
    return values ? spx_element(u->type, values, i) : NULL;
}

static void update_rows(void *data, int part, int64_t begin, int64_t end, const void *ax)
{
    const update *u = data;
    (void)part;
    u->kernels->smooth(end - begin, u->momentum, u->step, at(u, u->d, begin), at(u, u->b, begin),
                       ax, at(u, u->x, begin), at(u, u->previous, begin),
                       spx_element(u->type, u->next, begin));
}

static void update_part(void *data, spx_part part)
{
    update_rows(data, part.index, part.begin, part.end, NULL);
}

/* `storage` is that of a level on a device, or NULL. */
static sprax_status run_update(const spx_level *level, sprax_transpose op,
                               const spx_device_storage *storage, update *u)
{
    const int64_t n = level->x->rows.local;
    if (storage) {
        spx_stream *stream = spx_context_stream(level->a->device);
        const spx_smoothing step = {u->momentum, u->step, u->d, u->b, u->previous, u->next};
        return u->x ? spx_matrix_smooth_on(level->a, op, storage, level->x, u->x, &step)
                    : spx_device_smooth_from_zero(stream, u->type, n, &step);
    }
    if (u->x) return spx_matrix_stream(level->a, op, level->x, NULL, update_rows, u);
    spx_parallel_for(spx_parts_for(n / 2), n, update_part, u);
    return SPRAX_OK;
}

/* Step k, with x_k in level->x and x_(k-1) in level->spare, which takes x_(k+1). */
static sprax_status take_step(const spx_level *level, sprax_transpose op, bool has_x,
                              bool has_previous, update u)
{
    const spx_device_storage *storage = NULL;
    SPX_TRY(spx_matrix_resident(spx_matrix_local(level->a), op, &storage));
    spx_accesses open = {.context = storage ? level->a->device : NULL};
    u.next = spx_open(&open, level->spare, has_previous ? SPRAX_WRITE : SPRAX_WRITE_ONLY);
    u.previous = has_previous ? u.next : NULL;
    u.d = spx_open(&open, level->d, SPRAX_READ);
    u.b = spx_open(&open, level->b, SPRAX_READ);
    u.x = has_x ? spx_open(&open, level->x, SPRAX_READ) : NULL;
    if (open.status == SPRAX_OK) open.status = run_update(level, op, storage, &u);
    return spx_close(&open);
}

static sprax_status smooth_once(spx_level *level, sprax_transpose op, int k, bool from_zero)
{
    const bool has_x = k > 0 || !from_zero, has_previous = k > from_zero;
    const update u = {.kernels = spx_kernels(&spx_smoother_group, level->a->type),
                      .type = level->a->type,
                      .momentum = k > 0 && level->chebyshev ? (2.0 * k - 1) / (2 * k + 3) : 0,
                      .step = level->chebyshev ? (8.0 * k + 4) / ((2 * k + 3) * level->radius) : 1};
    SPX_TRY(take_step(level, op, has_x, has_previous, u));
    sprax_vector *next = level->spare;
    level->spare = level->x;
    level->x = next;
    return SPRAX_OK;
}

static sprax_status smooth(spx_level *level, sprax_transpose op, bool from_zero)
{
    for (int k = 0; k < level->degree; k++) SPX_TRY(smooth_once(level, op, k, from_zero));
    return SPRAX_OK;
}

/* The next level's b is R times the residual, which is in level->spare. */
static sprax_status restrict_residual(const spx_level *level, sprax_transpose op)
{
    const sprax_matrix *down = op == SPRAX_NO_TRANSPOSE ? level->r : level->p;
    const spx_footprint *footprint = &level->footprint;
    const sprax_vector residual = spx_own_rows(level->spare);
    if (!footprint->exchange) return sprax_matrix_apply(down, op, 1, &residual, 0, level[1].b);
    SPX_TRY(sprax_matrix_apply(down, op, 1, &residual, 0, footprint->values));
    return spx_footprint_add_up(footprint, level[1].b);
}

static sprax_status add_correction(const spx_level *level, sprax_transpose op)
{
    const sprax_matrix *up = op == SPRAX_NO_TRANSPOSE ? level->p : level->r;
    const spx_footprint *footprint = &level->footprint;
    sprax_vector x = spx_own_rows(level->x);
    if (footprint->exchange) SPX_TRY(spx_footprint_fetch(footprint, level[1].x));
    return sprax_matrix_apply(up, op, 1, footprint->exchange ? footprint->values : level[1].x, 1,
                              &x);
}

/* Improves level->x, or with `from_zero` makes it, as a solution for level->b. */
// NOLINTNEXTLINE(misc-no-recursion): once a level
static sprax_status visit(const spx_hierarchy *h, spx_level *level, sprax_transpose op,
                          bool from_zero)
{
    if (!level->p && spx_coarsest_exists(&h->coarsest))
        return spx_coarsest_solve(&h->coarsest, op, level);
    SPX_TRY(smooth(level, op, from_zero));
    if (!level->p) return SPRAX_OK;

    SPX_TRY(spx_matrix_residual(level->a, op, level->x, level->b, level->spare, NULL));
    SPX_TRY(restrict_residual(level, op));
    for (int v = 0; v < level->visits; v++) SPX_TRY(visit(h, level + 1, op, v == 0));
    SPX_TRY(add_correction(level, op));
    return smooth(level, op, false);
}

sprax_status spx_cycle(spx_hierarchy *h, bool transposed, const sprax_vector *r, sprax_vector *z)
{
    spx_unit unit; /* keeps r in range */
    sprax_status status = spx_unit_divide(r, h->level->b, &unit);
    if (status == SPRAX_OK)
        status = visit(h, h->level, transposed ? SPRAX_TRANSPOSE : SPRAX_NO_TRANSPOSE, true);
    if (status == SPRAX_OK) status = spx_unit_multiply(&unit, h->scale, h->level->x, z);
    spx_unit_release(&unit);
    return status;
}
