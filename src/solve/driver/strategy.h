/* The automatic strategy: the routes worth trying on a matrix, cheapest first. */
#ifndef SPX_SOLVE_DRIVER_STRATEGY_H
#define SPX_SOLVE_DRIVER_STRATEGY_H

#include "solve/driver/survey.h"

#include <sprax/method.h>

typedef struct {
    const sprax_method *method;                 /* NULL for refinement on a factorisation */
    const sprax_preconditioner *preconditioner; /* NULL for none, or for the caller's own */
    const char *settings;     /* options for this route, which yield to the caller's; or NULL */
    double most_operations;   /* for the automatic factorisation; 0 for no limit */
    int64_t patience;         /* see pace.h */
    bool same_preconditioner; /* as the route before it, so it need not be built again */
    const char *why;
    bool gathered; /* a shared matrix goes to one rank for it, as for a factorisation */
} spx_route;

enum { SPX_MOST_ROUTES = 20 };

typedef struct {
    spx_route route[SPX_MOST_ROUTES];
    int count;
    bool automatic; /* the caller named no preconditioner, so one that cannot be built is passed */
} spx_strategy;

/* Honours the options `method`, `preconditioner` and `direct`, and refuses unknown names or a
 * pairing that cannot work. `own` says that the caller gave a preconditioner. */
sprax_status spx_strategy_choose(const spx_survey *survey, const sprax_options *options, bool own,
                                 bool on_device, spx_strategy *strategy);

/* The routes that need least memory, for when an automatic one has run out. */
sprax_status spx_strategy_retreat(const spx_survey *survey, const sprax_options *options,
                                  spx_strategy *strategy);

/* Refuses unknown names. */
sprax_status spx_strategy_check_names(const sprax_options *options);

static inline bool spx_route_factorises(const spx_route *route)
{
    return route->preconditioner && route->preconditioner->factorises;
}

/* Whether CG and its kin may be paired with it on a Hermitian matrix. NULL, for none, may. */
bool spx_keeps_symmetry(const sprax_preconditioner *kind);

#endif
