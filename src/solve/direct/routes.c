#include "solve/direct/routes.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "base/status.h"
#include "format/csr.h"
#include "solve/direct/matching.h"

#include <string.h>

#ifdef SPX_HAVE_SUITESPARSE
static const bool has_suitesparse = true;
#else
static const bool has_suitesparse = false;
#endif

/* A loose threshold delays few pivots, and refinement repairs what it loses. */
static const double loose = 1e-4, strict = 0.1;

/* Far above rounding, and far below what a solve has to resolve. */
static const double tiny_shift = 1e-12;

static spx_factor_route *add(spx_routes *routes, const spx_factoriser *method, double threshold)
{
    routes->route[routes->count] = (spx_factor_route){.method = method, .threshold = threshold};
    return &routes->route[routes->count++];
}

bool spx_band_suits(const sprax_csr *a)
{
    if (a->rows != a->cols) return false;
    const spx_direct_cost band = spx_band_cost(a);
    const double band_time = 0.2 * band.operations + 0.5 * band.bytes; /* in nanoseconds */
    return band_time <= 5000 + 200 * (double)a->rows + 25 * (double)spx_csr_entries(a);
}

sprax_status spx_plan_ldl(const spx_system *system, spx_routes *routes)
{
    if (!system->hermitian && !system->symmetric)
        return sprax_fail(SPRAX_ERROR_NUMERIC,
                          "'ldl' needs a symmetric or Hermitian matrix: try 'lu'");
    add(routes, &spx_frontal_factoriser, loose);
    add(routes, &spx_frontal_factoriser, strict)->shift = tiny_shift;
    add(routes, &spx_frontal_factoriser, strict);
    return SPRAX_OK;
}

/* Small matrices with a scattered pattern tend to fall apart into the tiny blocks that KLU finds.
 */
static sprax_status consider_klu(const sprax_csr *a, spx_routes *routes)
{
    const int64_t small = 15000, short_row = 7;
    const double its_threshold = 1e-3, operations_an_entry = 200;
    if (spx_csr_entries(a) > small || spx_csr_entries(a) > short_row * a->rows) return SPRAX_OK;
    spx_diagonal_state diagonal;
    SPX_TRY(spx_inspect_diagonal(a, &diagonal));
    if (diagonal != SPX_GAPS_TO_MATCH) return SPRAX_OK;
    add(routes, &spx_klu_factoriser, its_threshold)->most_operations =
        operations_an_entry * (double)spx_csr_entries(a);
    return SPRAX_OK;
}

sprax_status spx_plan_lu(const spx_system *system, spx_routes *routes)
{
    const sprax_csr *a = &system->a;
    if (spx_band_suits(a)) add(routes, &spx_band_factoriser, 1);
    if (system->hermitian || system->symmetric) return spx_plan_ldl(system, routes);
    if (has_suitesparse && routes->count == 0) SPX_TRY(consider_klu(a, routes));
    add(routes, &spx_frontal_factoriser, loose);
    add(routes, &spx_frontal_factoriser, strict);
    return SPRAX_OK;
}

/* With no sparse QR, the dense one takes its place where it can. */
static sprax_status plan_without_suitesparse(const spx_system *system, spx_routes *routes)
{
    const sprax_csr *a = &system->a;
    const double some_seconds = 2e10; /* operations */
    const double area = (double)a->rows * (double)a->cols;
    if (a->rows == a->cols)
        SPX_TRY(spx_plan_lu(system, routes));
    else if (a->rows + a->cols <= SPRAX_MAX_DIMENSION)
        add(routes, &spx_augmented_factoriser, loose);
    if (area * (double)spx_min(a->rows, a->cols) <= some_seconds)
        add(routes, &spx_dense_factoriser, 1);
    return routes->count ? SPRAX_OK : spx_fail_without_suitesparse();
}

sprax_status spx_plan_qr(const spx_system *system, spx_routes *routes)
{
    (void)system;
    add(routes, &spx_spqr_factoriser, 1);
    add(routes, &spx_damped_factoriser, 1);
    return SPRAX_OK;
}

sprax_status spx_plan_any(const spx_system *system, spx_routes *routes)
{
    if (!has_suitesparse) return plan_without_suitesparse(system, routes);
    if (system->a.rows == system->a.cols) {
        SPX_TRY(spx_plan_lu(system, routes));
    } else if (system->a.rows + system->a.cols <= SPRAX_MAX_DIMENSION) {
        /* QR is the more accurate, so it keeps short jobs. */
        const double a_moment = 2e9;
        add(routes, &spx_spqr_factoriser, 1)->most_operations = a_moment;
        add(routes, &spx_augmented_factoriser, loose);
    }
    return spx_plan_qr(system, routes);
}

/* Solves a system that is consistent by construction. Small residuals must come at once, because
 * refinement cannot shrink an x that has blown up along the null space. */
static sprax_status test(spx_factors *f, double *r)
{
    const double passes = 1e-9, repairable = 1e-5;
    const sprax_csr *b = &f->system.a;
    const double size = spx_frame_probe(&f->frame, b);
    memcpy(r, f->frame.in, (size_t)b->rows * sprax_type_size(b->type));
    SPX_TRY(f->method->solve(f->state, false, f->frame.in, f->frame.out));
    const double left = spx_frame_subtract_product(b, f->frame.out, r);
    f->blew_up = !(left < size / tiny_shift);
    if (left <= (f->report.singular ? passes : repairable) * size) return SPRAX_OK;
    return sprax_fail(SPRAX_ERROR_NUMERIC, "%s is unstable for this matrix: try 'qr'",
                      f->report.how);
}

sprax_status spx_factors_compute_tested(spx_factors *f)
{
    SPX_TRY(spx_factors_compute(f));
    if (f->report.cannot_fail || !(f->report.singular || f->report.doubtful)) return SPRAX_OK;
    double *r = spx_alloc(f->system.a.rows, sprax_type_size(f->system.a.type));
    const sprax_status status = r ? test(f, r) : SPRAX_ERROR_MEMORY;
    spx_free(r);
    return status;
}

sprax_status spx_routes_follow(const spx_routes *routes, spx_factors *f, spx_direct_cost *cost,
                               bool *declined)
{
    sprax_status status = SPRAX_ERROR_NUMERIC;
    *declined = false;
    for (int r = 0; r < routes->count && status == SPRAX_ERROR_NUMERIC; r++) {
        const spx_factor_route *route = &routes->route[r];
        if (route->shift > 0 && !(f->report.singular && f->blew_up)) continue;
        f->system.threshold = route->threshold;
        f->system.shift = route->shift;
        f->blew_up = false;
        if (r == 0 || route->method != f->method)
            SPX_TRY(spx_factors_analyse(f, route->method, cost));
        if (route->most_operations > 0 && cost->operations > route->most_operations) continue;
        *declined = cost->operations > f->system.most_operations || !spx_memory_fits(cost->bytes);
        if (*declined) return SPRAX_OK;
        status = spx_factors_compute_tested(f);
    }
    return status;
}
