/* Which routes suit a surveyed matrix. Each call appends to the strategy. */
#ifndef SPX_SOLVE_DRIVER_CHOOSER_H
#define SPX_SOLVE_DRIVER_CHOOSER_H

#include "solve/driver/strategy.h"

typedef struct {
    const spx_survey *survey;
    const sprax_method *named; /* the caller's method, or NULL */
    bool may_factorise;
    spx_strategy *strategy;
    bool on_device; /* so the routes that run there come first */
} spx_chooser;

/* All that are worth trying, cheapest first. */
void spx_choose_routes(const spx_chooser *c);

/* A factorisation at any cost. */
void spx_choose_factors(const spx_chooser *c, const char *why);

/* The preconditioner is fixed, or there can be none: only the method is to choose. */
void spx_choose_method(const spx_chooser *c, const sprax_preconditioner *kind, const char *why);

#endif
