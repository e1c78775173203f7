/* Trying factorisers in turn until one gives factors that work. */
#ifndef SPX_SOLVE_DIRECT_ROUTES_H
#define SPX_SOLVE_DIRECT_ROUTES_H

#include "solve/direct/factors.h"

typedef struct {
    const spx_factoriser *method;
    double threshold;
    double shift;           /* a route with one is only for singular factors that blew up */
    double most_operations; /* past which the next route is the faster; 0 for no limit */
} spx_factor_route;

enum { SPX_MOST_FACTOR_ROUTES = 6 };

typedef struct {
    int count;
    spx_factor_route route[SPX_MOST_FACTOR_ROUTES];
} spx_routes;

/* Fills in the routes for a system, cheapest first, or refuses it. */
typedef sprax_status (*spx_route_planner)(const spx_system *system, spx_routes *routes);

/* The first two take any matrix, LU a square one, and LDL a symmetric or Hermitian one. */
sprax_status spx_plan_any(const spx_system *system, spx_routes *routes);
sprax_status spx_plan_qr(const spx_system *system, spx_routes *routes);
sprax_status spx_plan_lu(const spx_system *system, spx_routes *routes);
sprax_status spx_plan_ldl(const spx_system *system, spx_routes *routes);

/* Whether the band is so narrow that ordering the matrix would not pay. */
bool spx_band_suits(const sprax_csr *a);

/* Stops with *declined set at a route that needs too many operations or too much memory. */
sprax_status spx_routes_follow(const spx_routes *routes, spx_factors *f, spx_direct_cost *cost,
                               bool *declined);

/* spx_factors_compute, with SPRAX_ERROR_NUMERIC if the factors fail to solve a test system. */
sprax_status spx_factors_compute_tested(spx_factors *f);

#endif
