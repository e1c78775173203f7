#include "solve/driver/corrector.h"
#include "base/options.h"
#include "base/scalar.h"
#include "base/status.h"
#include "solve/driver/weighted.h"
#include "solve/preconditioner.h"
#include "solve/ranks/gathered.h"

#include <math.h>

/* The iterations that a new order must repay itself over, and what one gains in the planner's
 * products: it often has two, or a preconditioner, and its vectors drive x from the cache. */
enum { ORDER_ITERATIONS = 80, ORDER_WEIGHT = 5 };

/* The products that the format is first planned for. A run that reaches LONG_RUN iterations, or
 * twice or four times that and so on, is planned again for PRODUCTS_GROWTH times as many. */
enum { FIRST_PRODUCTS = 12, LONG_RUN = 32, PRODUCTS_GROWTH = 4 };

/* Under a strong preconditioner runs are short and A's products a small part of them, so a second
 * copy of A seldom repays its memory. */
static int reluctance(const spx_route *route)
{
    return route->preconditioner && !route->preconditioner->light ? 2 : 1;
}

static void drop_iteration(spx_corrector *c)
{
    spx_iteration_destroy(&c->iteration);
    sprax_matrix_destroy(&c->weighted_a);
    sprax_matrix_destroy(&c->weighted_m);
    sprax_vector_destroy(&c->weights);
}

void spx_corrector_use_method(const sprax_method *method, spx_corrector *c)
{
    drop_iteration(c);
    c->route.method = method;
}

void spx_corrector_drop_route(spx_corrector *c)
{
    drop_iteration(c);
    sprax_matrix_destroy(&c->m);
    sprax_options_destroy(&c->options);
    c->ready = false;
}

void spx_corrector_clear(spx_corrector *c)
{
    spx_corrector_drop_route(c);
    spx_working_clear(&c->working);
    c->products = 0;
}

/* The caller's options over the route's. A pinned format is for A, not for what is made from it. */
static sprax_status take_options(const spx_given *system, spx_corrector *c)
{
    SPX_TRY(sprax_options_create(system->options, &c->options));
    if (c->route.settings) SPX_TRY(spx_options_suggest(c->options, c->route.settings));
    if (!spx_option_is_set(c->options, SPX_OPTION_FORMAT)) return SPRAX_OK;
    return sprax_options_set(c->options, "format", "auto");
}

/* A fixed amount of work is known in advance. */
static int64_t planned_products(const sprax_options *options, int64_t otherwise)
{
    const int64_t limit =
        spx_min(spx_option_integer(options, SPX_OPTION_MAX_ITERATIONS, -1), INT32_MAX);
    if (limit < 0) return otherwise;
    return spx_option_number(options, SPX_OPTION_RTOL) == 0 ? limit : spx_min(limit, otherwise);
}

static sprax_status build_preconditioner(spx_given *system, bool refresh, spx_corrector *c)
{
    const spx_route *route = &c->route;
    sprax_problem problem;

    sprax_status status = spx_working_problem(system, &c->working, c->options, &problem);
    if (status == SPRAX_OK && refresh)
        status = spx_preconditioner_refresh(c->m, &problem);
    else if (status == SPRAX_OK && route->most_operations > 0)
        status = spx_direct_create_within(&problem, route->most_operations, &c->cost, &c->m);
    else if (status == SPRAX_OK && route->gathered && problem.a->shared)
        status = spx_gathered_create_with(route->preconditioner, &problem, &c->m);
    else if (status == SPRAX_OK)
        status = spx_preconditioner_create_after(route->preconditioner, system->earlier, &problem,
                                                 &c->m);
    sprax_matrix_destroy(&system->earlier);
    spx_working_release(system, &problem);
    return status;
}

sprax_status spx_corrector_begin(spx_given *system, const spx_route *route, spx_corrector *c)
{
    const bool iterates = route->method && !spx_route_factorises(route);
    const sprax_matrix *before = c->working.a;
    const bool same = c->ready && c->m && route->same_preconditioner && route->preconditioner &&
                      route->preconditioner == c->route.preconditioner;
    sprax_matrix *kept = same ? spx_matrix_retain(c->m) : NULL;
    spx_corrector_drop_route(c);
    c->route = *route;
    c->m = system->preconditioner ? spx_matrix_retain(system->preconditioner) : kept;
    SPX_TRY(take_options(system, c));
    if (spx_route_factorises(route)) SPX_TRY(spx_survey_confirm(system->a, &system->survey));
    const int64_t products =
        iterates ? ORDER_WEIGHT * planned_products(c->options, ORDER_ITERATIONS) : 0;
    SPX_TRY(spx_working_prepare(system, products, &c->working));
    if (c->working.a != before) c->products = 0;
    return SPRAX_OK;
}

sprax_status spx_corrector_build(spx_given *system, spx_corrector *c)
{
    if (c->route.preconditioner && !c->m) SPX_TRY(build_preconditioner(system, false, c));
    c->ready = c->m || !c->route.preconditioner;
    return SPRAX_OK;
}

sprax_status spx_corrector_follow(const spx_given *system, spx_corrector *c)
{
    drop_iteration(c);
    spx_working_forget_values(&c->working);
    c->products = 0;
    return spx_working_prepare(system, 0, &c->working);
}

sprax_status spx_corrector_refresh(spx_given *system, bool same_pattern, spx_corrector *c)
{
    drop_iteration(c);
    if (!c->route.preconditioner) return SPRAX_OK;
    if (!same_pattern) sprax_matrix_destroy(&c->m);
    if (spx_route_factorises(&c->route)) SPX_TRY(spx_survey_confirm(system->a, &system->survey));
    SPX_TRY(spx_comm_check(system->a->rows.comm));
    const sprax_status status =
        spx_comm_agree(system->a->rows.comm, build_preconditioner(system, same_pattern, c));
    if (status != SPRAX_OK || !c->m) spx_corrector_drop_route(c);
    return status;
}

/* Methods for symmetric matrices take no weights, which would spoil the symmetry; with a
 * preconditioner they are blind to scaling anyway. */
static bool takes_weights(const spx_corrector *c)
{
    const sprax_method *method = c->route.method;
    return c->m && !method->hermitian && !method->transposes && !method->least_squares &&
           !method->symmetric;
}

static sprax_status make_weighted_iteration(spx_corrector *c, const sprax_vector *weights)
{
    const spx_working *working = &c->working;
    SPX_TRY(spx_vector_like(working->b ? working->b : weights, &c->weights));
    SPX_TRY(spx_working_enter(working, weights, c->weights));
    SPX_TRY(spx_weighted_operator(working->a, c->op, c->weights, false, &c->weighted_a));
    SPX_TRY(spx_weighted_operator(c->m, c->op, c->weights, true, &c->weighted_m));
    return spx_iteration_create(c->route.method->name, c->weighted_a, c->weighted_m, c->options,
                                &c->iteration);
}

static sprax_status make_iteration(spx_corrector *c, const spx_judge *judge, sprax_transpose op)
{
    if (c->iteration && c->op == op) return SPRAX_OK;
    /* The columns of a rectangular A are not those of its transpose. */
    const sprax_preconditioner *kind = c->route.preconditioner;
    const bool misfit =
        judge->least_squares && op != SPRAX_NO_TRANSPOSE && kind && kind->scales_columns;
    const sprax_matrix *m = misfit ? NULL : c->m;
    if (m && judge->spare->rows.global < judge->gradient->rows.global)
        return sprax_fail(
            SPRAX_ERROR_INPUT,
            "an underdetermined system takes no preconditioner, which would cost x its least norm");
    drop_iteration(c);
    c->op = op;
    if (judge->weights && takes_weights(c)) return make_weighted_iteration(c, judge->weights);
    return spx_iteration_create(c->route.method->name, c->working.a, m, c->options, &c->iteration);
}

static sprax_status plan_products(const spx_corrector *c, int64_t products)
{
    const bool ordered = c->working.order_sought;
    if (c->route.method->transposes || c->route.method->least_squares)
        SPX_TRY(spx_matrix_prepare(c->working.a,
                                   c->op == SPRAX_NO_TRANSPOSE ? SPRAX_ADJOINT : SPRAX_NO_TRANSPOSE,
                                   products, ordered));
    return spx_matrix_prepare(c->working.a, c->op, products, ordered);
}

typedef struct {
    spx_corrector *corrector;
    spx_run run;
    long double first;
} relay;

static bool relay_watch(void *data, double residual)
{
    relay *to = data;
    spx_corrector *c = to->corrector;
    if (!to->run.watch(to->run.data, (double)(residual / to->first))) return false;
    c->products++;
    /* A run that has gone on for so long may well go on for longer. */
    if (c->products >= (int64_t)LONG_RUN * reluctance(&c->route) &&
        (c->products & (c->products - 1)) == 0)
        spx_iteration_abort_on(c->iteration, plan_products(c, PRODUCTS_GROWTH * c->products));
    return true;
}

static sprax_status iterate(spx_corrector *c, const spx_judge *judge, spx_run run,
                            const sprax_vector *b, long double b_norm, sprax_vector *x,
                            spx_run_outcome *outcome)
{
    relay to = {c, run, b_norm};
    if (judge->least_squares)
        SPX_TRY(
            spx_gradient_norm(c->working.a, run.op, b, judge->spare, judge->gradient, &to.first));
    if (to.first == 0) return sprax_vector_fill(0, x);
    if (c->products == 0 && !spx_route_factorises(&c->route))
        SPX_TRY(
            plan_products(c, planned_products(c->options, FIRST_PRODUCTS / reluctance(&c->route))));
    const spx_run relayed = {c->weights ? SPRAX_NO_TRANSPOSE : run.op, run.max_iterations,
                             relay_watch, &to};
    return spx_iteration_run(c->iteration, &relayed, b, x, outcome);
}

/* From the working system's x, which may be d itself. */
static sprax_status to_caller(const spx_corrector *c, const sprax_vector *x, sprax_vector *d)
{
    if (x != d) SPX_TRY(spx_working_leave(&c->working, x, d));
    return sprax_vector_assign(c->to_caller, d, d);
}

sprax_status spx_corrector_run(spx_corrector *c, const spx_judge *judge, spx_run run,
                               sprax_vector *r, sprax_vector *d, spx_run_outcome *outcome)
{
    const spx_working *working = &c->working;
    sprax_vector *b = working->b ? working->b : r, *x = working->x ? working->x : d;
    long double norm = 0;
    *outcome = (spx_run_outcome){0};
    if (c->route.method) SPX_TRY(make_iteration(c, judge, run.op));
    if (b != r) SPX_TRY(spx_working_enter(working, r, b));
    if (c->weights) SPX_TRY(sprax_vector_multiply(c->weights, b, b));
    SPX_TRY(sprax_vector_norm(b, SPRAX_NORM_2, &norm));
    if (norm == 0 || !isfinite(norm)) return sprax_vector_fill(0, d);

    const long double unit = c->to_caller = ldexpl(1, ilogbl(norm));
    SPX_TRY(sprax_vector_assign(1 / unit, b, b));
    outcome->iterations = !c->route.method;
    SPX_TRY(c->route.method ? iterate(c, judge, run, b, norm / unit, x, outcome)
                            : sprax_matrix_apply(c->m, run.op, 1, b, 0, x));
    return to_caller(c, x, d);
}

sprax_status spx_corrector_current(spx_corrector *c, sprax_vector *d)
{
    sprax_vector *x = NULL;
    sprax_status status = c->working.x ? spx_vector_like(c->working.x, &x) : SPRAX_OK;
    if (status == SPRAX_OK) status = spx_iteration_current(c->iteration, x ? x : d);
    if (status == SPRAX_OK) status = to_caller(c, x ? x : d, d);
    sprax_vector_destroy(&x);
    return status;
}
