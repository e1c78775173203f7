/* The factors of a matrix of any type: a factoriser's state, and the frame that it works in. */
#ifndef SPX_SOLVE_DIRECT_FACTORS_H
#define SPX_SOLVE_DIRECT_FACTORS_H

#include "solve/direct/factoriser.h"
#include "solve/direct/frame.h"

typedef struct {
    spx_frame frame;
    spx_system system;
    const spx_factoriser *method; /* NULL until analysed */
    void *state;
    spx_factor_report report;
    bool blew_up; /* in a test, by more than a stricter threshold could cure */
} spx_factors;

/* Takes a scaled copy of `facts->a`, which has any type. */
sprax_status spx_factors_create(const spx_system *facts, spx_factors **f);
void spx_factors_destroy(spx_factors **f);

/* Takes new values on the same pattern, and keeps the analysis. */
sprax_status spx_factors_reload(spx_factors *f, const spx_system *facts);

/* Drops any earlier factoriser's work. */
sprax_status spx_factors_analyse(spx_factors *f, const spx_factoriser *method,
                                 spx_direct_cost *cost);
sprax_status spx_factors_compute(spx_factors *f);

/* x = op(A^+) b, on raw arrays of A's type. One thread at a time. */
sprax_status spx_factors_solve(const spx_factors *f, sprax_transpose op, const void *b, void *x);

/* The same for vectors of any number of columns. */
sprax_status spx_factors_apply(const spx_factors *f, sprax_transpose op, const sprax_vector *b,
                               sprax_vector *x);

#endif
