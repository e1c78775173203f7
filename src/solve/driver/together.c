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
    const spx_storage *storage = spx_matrix_local(a)->multiplier[op].storage;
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
        column->b->type != solver->system.a->type || request->use_guess || column->monitored ||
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

static sprax_vector reshaped(const sprax_vector *x, spx_extent rows)
{
    return (sprax_vector){x->type, rows, x->rows.global * x->columns / rows.global, x->array,
                          x->first};
}

static sprax_status apply_to_each(void *data, sprax_transpose op, const sprax_vector *x,
                                  sprax_vector *y)
{
    const sprax_matrix *a = data;
    sprax_vector in = reshaped(x, a->rows), out = reshaped(y, a->rows);
    return sprax_matrix_apply(a, op, 1, &in, 0, &out);
}

static sprax_status repeated(const sprax_matrix *a, spx_extent rows, sprax_matrix **blocks)
{
    const sprax_operator op = {a->type, .apply = apply_to_each, .data = (void *)a,
                               .can_transpose = true};
    return spx_matrix_from_operator(&op, rows, rows, a->options, blocks);
}

static bool short_of_target(void *target, double residual)
{
    return residual > *(const double *)target;
}

static sprax_status iterate(const spx_corrector *corrector, spx_run run, const sprax_vector *b,
                            sprax_vector *x, int64_t *iterations)
{
    sprax_distribution *shared = NULL;
    if (spx_extent_is_shared(b->rows))
        SPX_TRY(sprax_distribution_sized(b->rows.comm, spx_vector_length(b), &shared));
    const spx_extent rows =
        shared ? spx_extent_of(shared) : spx_extent_serial(spx_vector_length(b));
    sprax_vector long_b = reshaped(b, rows), long_x = reshaped(x, rows);
    sprax_matrix *a = NULL, *m = NULL;
    sprax_iteration *iteration = NULL;
    spx_run_outcome outcome = {0};
    sprax_status status = repeated(corrector->working.a, rows, &a);
    if (status == SPRAX_OK && corrector->m) status = repeated(corrector->m, rows, &m);
    if (status == SPRAX_OK)
        status = spx_iteration_create(corrector->route.method->name, a, m, corrector->options,
                                      &iteration);
    if (status == SPRAX_OK) status = spx_iteration_run(iteration, &run, &long_b, &long_x, &outcome);
    spx_iteration_destroy(&iteration);
    sprax_matrix_destroy(&m);
    sprax_matrix_destroy(&a);
    sprax_distribution_destroy(&shared);
    *iterations = outcome.iterations;
    return status;
}

/* `b` and `x` are work space, in the working order. */
static sprax_status solve_scaled(const spx_corrector *corrector, const spx_column *columns,
                                 int64_t like, sprax_vector *b, sprax_vector *x,
                                 int64_t *iterations)
{
    const spx_working *working = &corrector->working;
    const sprax_transpose op = columns->request->op;
    long double norm[WIDEST_FACTORS] = {0};
    SPX_TRY(spx_working_enter(working, columns->b, b));
    for (int64_t j = 0; j < b->columns; j++) {
        sprax_vector column = spx_vector_columns(b, j, 1);
        SPX_TRY(sprax_vector_norm(&column, SPRAX_NORM_2, &norm[j]));
        if (norm[j] > 0) SPX_TRY(sprax_vector_assign(1 / norm[j], &column, &column));
    }
    const sprax_preconditioner *kind = NULL;
    void *factors = spx_preconditioner_self(corrector->m, &kind);
    double sought = columns->rtol;
    *iterations = 1;
    SPX_TRY(corrector->route.method
                ? iterate(corrector, (spx_run){op, 2 * like, short_of_target, &sought}, b, x,
                          iterations)
                : kind->apply(factors, op, b, x));
    const bool rearranged = spx_working_is_rearranged(working);
    if (rearranged) SPX_TRY(spx_working_leave(working, x, columns->x));
    for (int64_t j = 0; j < b->columns; j++) {
        sprax_vector from = spx_vector_columns(rearranged ? columns->x : x, j, 1),
                     to = spx_vector_columns(columns->x, j, 1);
        SPX_TRY(sprax_vector_assign(norm[j], &from, &to));
    }
    return SPRAX_OK;
}

sprax_status spx_solve_together(sprax_solver *solver, const spx_column *columns, int64_t like,
                                int64_t *iterations)
{
    sprax_vector *b = NULL, *x = NULL;
    sprax_vector model = *columns->b;
    model.rows = solver->corrector.working.a->rows;
    sprax_status status = spx_vector_like(&model, &b);
    if (status == SPRAX_OK) status = spx_vector_like(b, &x);
    if (status == SPRAX_OK)
        status = solve_scaled(&solver->corrector, columns, like, b, x, iterations);
    sprax_vector_destroy(&b);
    sprax_vector_destroy(&x);
    return status;
}
