/* Several right-hand sides at once, so that the matrix or its factors are read once for all.
 *
 * The columns, each scaled to norm 1, are taken as one long vector of the block-diagonal system
 * diag(A, ..., A), which has A's own spectrum: the "global" Krylov methods of Jbilou, Messaoudi and
 * Sadok (1999). So every method serves as it is. */
#include "base/scalar.h"
#include "base/status.h"
#include "solve/driver/solver.h"
#include "solve/preconditioner.h"

enum { WIDEST_FACTORS = 32, WIDEST_ITERATION = 8 };

/* Iterating together pays where the matrix is most of the traffic, and comes from memory. */
static bool matrix_dominates(const sprax_matrix *a, sprax_transpose op)
{
    enum { LEAST_BYTES = 16 << 20, LEAST_VECTORS = 20 };
    const spx_storage *storage = a->multiplier[op].storage;
    const int64_t bytes = storage ? spx_storage_bytes(storage) : 0;
    return bytes > LEAST_BYTES &&
           bytes > LEAST_VECTORS * a->rows.local * (int64_t)sprax_type_size(a->type);
}

int64_t spx_together_width(const sprax_solver *solver, const spx_column *column, int64_t wanted)
{
    const spx_corrector *corrector = &solver->corrector;
    const spx_route *route = &corrector->route;
    const sprax_request *request = column->request;
    if (!corrector->ready || !solver->system.survey.square || solver->null_space ||
        column->b->type != solver->system.a->type || request->use_guess || request->monitor ||
        column->rtol == 0 || column->max_iterations >= 0)
        return 1;
    if (!route->method)
        return route->preconditioner->takes_columns ? spx_min(wanted, WIDEST_FACTORS) : 1;
    const bool light = !corrector->m || (route->preconditioner && route->preconditioner->light);
    const int64_t fitting = spx_max(1, SPRAX_MAX_DIMENSION / column->b->rows.global);
    return light && !route->method->splitting && !corrector->weights &&
                   matrix_dominates(corrector->working.a, request->op)
               ? spx_min(spx_min(wanted, fitting), WIDEST_ITERATION)
               : 1;
}

static sprax_vector reshaped(const sprax_vector *x, int64_t rows)
{
    return (sprax_vector){x->type, spx_extent_serial(rows), spx_vector_length(x) / rows, x->array,
                          x->first};
}

static sprax_status apply_to_each(void *data, sprax_transpose op, const sprax_vector *x,
                                  sprax_vector *y)
{
    const sprax_matrix *a = data;
    sprax_vector in = reshaped(x, a->rows.local), out = reshaped(y, a->rows.local);
    return sprax_matrix_apply(a, op, 1, &in, 0, &out);
}

static sprax_status repeated(const sprax_matrix *a, int64_t n, sprax_matrix **blocks)
{
    const sprax_operator op = {a->type, n, n, apply_to_each, NULL, (void *)a, true, false};
    return sprax_matrix_from_operator(&op, a->options, blocks);
}

typedef struct {
    double target;
    sprax_status status;
} goal;

static bool short_of_target(void *data, double residual)
{
    goal *own = data;
    own->status = spx_poll_interrupt();
    return own->status == SPRAX_OK && residual > own->target;
}

static sprax_status iterate(const spx_corrector *corrector, spx_run run, const sprax_vector *b,
                            sprax_vector *x, int64_t *iterations)
{
    const int64_t n = spx_vector_length(b);
    sprax_vector long_b = reshaped(b, n), long_x = reshaped(x, n);
    sprax_matrix *a = NULL, *m = NULL;
    sprax_iteration *iteration = NULL;
    spx_run_outcome outcome = {0};
    sprax_status status = repeated(corrector->working.a, n, &a);
    if (status == SPRAX_OK && corrector->m) status = repeated(corrector->m, n, &m);
    if (status == SPRAX_OK)
        status = spx_iteration_create(corrector->route.method->name, a, m, corrector->options,
                                      &iteration);
    if (status == SPRAX_OK) status = spx_iteration_run(iteration, &run, &long_b, &long_x, &outcome);
    spx_iteration_destroy(&iteration);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
    *iterations = outcome.iterations;
    return status == SPRAX_OK ? ((const goal *)run.data)->status : status;
}

/* `b` and `x` are work space, in the working order. */
static sprax_status solve_scaled(const spx_corrector *corrector, const spx_column *columns,
                                 int64_t like, sprax_vector *b, sprax_vector *x,
                                 int64_t *iterations)
{
    const int32_t *order = corrector->working.order;
    const sprax_transpose op = columns->request->op;
    long double norm[WIDEST_FACTORS] = {0};
    SPX_TRY(order ? spx_vector_gather(order, columns->b, b)
                  : sprax_vector_assign(1, columns->b, b));
    for (int64_t j = 0; j < b->columns; j++) {
        sprax_vector column = spx_vector_columns(b, j, 1);
        SPX_TRY(sprax_vector_norm(&column, SPRAX_NORM_2, &norm[j]));
        if (norm[j] > 0) SPX_TRY(sprax_vector_assign(1 / norm[j], &column, &column));
    }
    const sprax_preconditioner *kind = NULL;
    void *factors = spx_preconditioner_self(corrector->m, &kind);
    goal sought = {columns->rtol, SPRAX_OK};
    *iterations = 1;
    SPX_TRY(corrector->route.method
                ? iterate(corrector, (spx_run){op, 2 * like, short_of_target, &sought}, b, x,
                          iterations)
                : kind->apply(factors, op, b, x));
    if (order) SPX_TRY(spx_vector_scatter(order, x, columns->x));
    for (int64_t j = 0; j < b->columns; j++) {
        sprax_vector from = spx_vector_columns(order ? columns->x : x, j, 1),
                     to = spx_vector_columns(columns->x, j, 1);
        SPX_TRY(sprax_vector_assign(norm[j], &from, &to));
    }
    return SPRAX_OK;
}

sprax_status spx_solve_together(sprax_solver *solver, const spx_column *columns, int64_t like,
                                int64_t *iterations)
{
    sprax_vector *b = NULL, *x = NULL;
    sprax_status status = spx_vector_like(columns->b, &b);
    if (status == SPRAX_OK) status = spx_vector_like(columns->x, &x);
    if (status == SPRAX_OK)
        status = solve_scaled(&solver->corrector, columns, like, b, x, iterations);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return status;
}
