/* The complete factorisations, as preconditioners. */
#include "solve/direct/direct.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "base/text.h"
#include "format/csr.h"
#include "solve/direct/order/order.h"
#include "solve/direct/routes.h"
#include "solve/preconditioner.h"
#include "solve/ranks/gathered.h"

#include <float.h>
#include <math.h>

/* What a name stands for: one factoriser, or else a planner's choice. */
typedef struct {
    const spx_factoriser *method;
    spx_route_planner plan;
    bool any_shape;
} recipe;

typedef struct {
    recipe recipe;
    spx_factors *factors;
} factorisation;

typedef struct {
    recipe recipe;
    double most_operations;
    spx_direct_cost cost;
} request;

static spx_system system_of(const sprax_problem *problem, double most_operations)
{
    const sprax_csr *a = spx_matrix_csr(problem->a);
    const bool either = problem->hermitian || problem->symmetric;
    return (spx_system){.a = *a,
                        .hermitian = sprax_type_is_complex(a->type) ? problem->hermitian : either,
                        .symmetric = problem->symmetric,
                        .tolerance = 16 * DBL_EPSILON,
                        .most_operations = most_operations};
}

static sprax_status choose_and_compute(const factorisation *f, spx_direct_cost *cost,
                                       bool *declined)
{
    const double usual_threshold = 1e-3;
    const spx_system *system = &f->factors->system;
    spx_routes routes = {1, {{.method = f->recipe.method, .threshold = usual_threshold}}};
    if (!f->recipe.any_shape && system->a.rows != system->a.cols)
        return sprax_fail(SPRAX_ERROR_INPUT, "this factorisation needs a square matrix: try 'qr'");
    if (system->a.rows == 0 || system->a.cols == 0) {
        routes.route[0].method = &spx_dense_factoriser;
    } else if (f->recipe.plan) {
        routes.count = 0;
        SPX_TRY(f->recipe.plan(system, &routes));
    }
    return spx_routes_follow(&routes, f->factors, cost, declined);
}

static void destroy(void *self)
{
    factorisation *f = self;
    spx_factors_destroy(&f->factors);
    spx_free(f);
}

/* Leaves *self NULL if it declines. */
static sprax_status make(const sprax_problem *problem, void *data, void **self)
{
    request *asked = data;
    const spx_system system = system_of(problem, asked->most_operations);
    factorisation *f = spx_duplicate(&(factorisation){.recipe = asked->recipe}, 1, sizeof *f);
    if (!f) return SPRAX_ERROR_MEMORY;
    bool declined = false;
    sprax_status status = spx_factors_create(&system, &f->factors);
    if (status == SPRAX_OK) status = choose_and_compute(f, &asked->cost, &declined);
    if (status == SPRAX_OK && !declined)
        *self = f;
    else
        destroy(f);
    return status;
}

static sprax_status fail_to_fit(spx_direct_cost cost)
{
    return sprax_fail(SPRAX_ERROR_MEMORY,
                      "out of memory: the factors would need %.3g GB; try an iterative method",
                      cost.bytes / 1e9);
}

static sprax_status create(recipe how, const sprax_problem *problem, void **self)
{
    request asked = {.recipe = how, .most_operations = INFINITY};
    *self = NULL;
    SPX_TRY(make(problem, &asked, self));
    return *self ? SPRAX_OK : fail_to_fit(asked.cost);
}

static sprax_status refresh(void *self, const sprax_problem *problem)
{
    const factorisation *f = self;
    const spx_system *old = &f->factors->system;
    spx_system system = system_of(problem, INFINITY);
    const bool alike =
        system.hermitian == old->hermitian && system.symmetric == old->symmetric && old->shift == 0;
    system.threshold = old->threshold;
    SPX_TRY(spx_factors_reload(f->factors, &system));
    const sprax_status status =
        alike ? spx_factors_compute_tested(f->factors) : SPRAX_ERROR_NUMERIC;
    if (status != SPRAX_ERROR_NUMERIC) return status;
    spx_direct_cost cost;
    bool declined = false;
    SPX_TRY(choose_and_compute(f, &cost, &declined));
    return declined ? fail_to_fit(cost) : SPRAX_OK;
}

static sprax_status apply(void *self, sprax_transpose op, const sprax_vector *r, sprax_vector *z)
{
    return spx_factors_apply(((const factorisation *)self)->factors, op, r, z);
}

static void describe(const void *self, char *line, size_t size)
{
    const spx_factor_report *report = &((const factorisation *)self)->factors->report;
    spx_format(line, size, "%s with %lld entries%s", report->how, (long long)report->entries,
               report->singular ? "; the matrix is singular to working precision" : "");
}

/* FACTORISATION(table, name, the recipe's fields) */
#define FACTORISATION(table, text, ...)                                                            \
    static sprax_status create_##table(const sprax_problem *problem, void **self)                  \
    {                                                                                              \
        return create((recipe){__VA_ARGS__}, problem, self);                                       \
    }                                                                                              \
    const sprax_preconditioner table = {.name = (text),                                            \
                                        .factorises = true,                                        \
                                        .takes_columns = true,                                     \
                                        .create = create_##table,                                  \
                                        .apply = apply,                                            \
                                        .refresh = refresh,                                        \
                                        .describe = describe,                                      \
                                        .destroy = destroy}

FACTORISATION(spx_direct, "direct", .plan = spx_plan_any, .any_shape = true);
FACTORISATION(spx_lu, "lu", .plan = spx_plan_lu);
FACTORISATION(spx_ldl, "ldl", .plan = spx_plan_ldl);
FACTORISATION(spx_cholesky, "cholesky", .method = &spx_cholmod_factoriser);
FACTORISATION(spx_klu, "klu", .method = &spx_klu_factoriser);
FACTORISATION(spx_umfpack, "umfpack", .method = &spx_umfpack_factoriser);
FACTORISATION(spx_qr, "qr", .plan = spx_plan_qr, .any_shape = true);
FACTORISATION(spx_band_lu, "band", .method = &spx_band_factoriser);
FACTORISATION(spx_dense, "dense", .method = &spx_dense_factoriser, .any_shape = true);

/* The estimate can be far too high, so a matrix gets its ordering where that costs little. */
static bool deserves_ordering(const sprax_csr *a, double most_operations)
{
    const double small = 2e5, moderate = 1e6, generous = 3e4; /* entries; operations for each */
    const int64_t few_rows = 5000;
    const double entries = (double)spx_csr_entries(a);
    if (entries <= small || a->rows <= few_rows || isinf(most_operations)) return true;
    return (entries <= moderate && most_operations >= generous * entries) || spx_band_suits(a);
}

static sprax_status estimate(const sprax_csr *a, bool symmetric, double enough,
                             spx_direct_cost *cost)
{
    const double factors = symmetric ? 1 : 2, weight = factors * spx_operation_weight(a->type);
    const double size = (double)sprax_type_size(spx_type_with_precision(a->type, SPRAX_DOUBLE));
    const spx_fill_graph graph = {.n = (int32_t)a->rows, .start = a->start, .adjacent = a->col};
    spx_fill_estimate fill = {0};
    if (a->rows == a->cols) SPX_TRY(spx_estimate_fill(&graph, enough / weight, &fill));
    *cost = (spx_direct_cost){weight * fill.operations, factors * size * fill.entries};
    return SPRAX_OK;
}

static sprax_status create_whole(const sprax_problem *whole, void *data, sprax_matrix **m)
{
    request *asked = data;
    return spx_direct_create_within(whole, asked->most_operations, &asked->cost, m);
}

static sprax_status create_gathered(const sprax_problem *problem, double most_operations,
                                    spx_direct_cost *cost, sprax_matrix **m)
{
    request asked = {.most_operations = most_operations};
    SPX_TRY(spx_gathered_create(problem, create_whole, &asked, m));
    *cost = asked.cost;
    const sprax_status status =
        spx_comm_broadcast(problem->a->rows.comm, SPX_GATHERING_RANK, sizeof *cost, cost);
    if (status != SPRAX_OK) sprax_matrix_destroy(m);
    return status;
}

sprax_status spx_direct_create_within(const sprax_problem *problem, double most_operations,
                                      spx_direct_cost *cost, sprax_matrix **m)
{
    const double hopeless = 8 * most_operations;
    const sprax_csr *a = NULL;
    *m = NULL;
    if (problem->a->shared) return create_gathered(problem, most_operations, cost, m);
    SPX_TRY(spx_matrix_need_csr(problem->a, "a factorisation", &a));
    if (!deserves_ordering(a, most_operations)) {
        SPX_TRY(estimate(a, problem->hermitian || problem->symmetric, hopeless, cost));
        if (cost->operations > hopeless) return SPRAX_OK;
    }
    request asked = {{.plan = spx_plan_any, .any_shape = true}, most_operations, {0, 0}};
    const sprax_status status = spx_preconditioner_wrap(&spx_direct, problem, make, &asked, m);
    *cost = asked.cost;
    return status;
}

bool spx_direct_found_singular(const sprax_matrix *m)
{
    const sprax_preconditioner *kind = NULL;
    const factorisation *f = spx_preconditioner_self(m, &kind);
    return f && kind->apply == apply ? f->factors->report.singular : spx_gathered_found_singular(m);
}
