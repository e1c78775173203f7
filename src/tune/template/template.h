/* The library's own view of a sprax_fit. */
#ifndef SPX_TUNE_TEMPLATE_TEMPLATE_H
#define SPX_TUNE_TEMPLATE_TEMPLATE_H

#include "tune/template/formula.h"

#include <sprax/fit.h>

/* All that a fit needs of its runs. */
typedef struct {
    int64_t runs;
    /* R and Q^T b of the runs' QR factorisation, and the squares of the rest of Q^T b. */
    double r[SPX_MAX_FORMULAS * SPX_MAX_FORMULAS], qb[SPX_MAX_FORMULAS], rest;
    double coefficient[SPX_MAX_FORMULAS];
} spx_fit_state;

/* A run in `history`: its time, its prediction from the runs before it, and its variables. */
enum { SPX_RUN_SECONDS, SPX_RUN_FORECAST, SPX_RUN_VALUES };

struct sprax_fit {
    spx_formulas terms;
    sprax_fit_measure measure;
    spx_fit_state now, before; /* `before` undoes an addition that fails */
    int64_t room;
    double *history;
};

#endif
