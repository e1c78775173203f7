/* The table behind which each complete factorisation sits. */
#ifndef SPX_SOLVE_DIRECT_FACTORISER_H
#define SPX_SOLVE_DIRECT_FACTORISER_H

#include "solve/direct/direct.h"

/* What is factorised: double or complex double, scaled so that the largest entries are near 1. */
typedef struct {
    sprax_csr a;
    bool hermitian, symmetric;
    double tolerance;       /* a pivot below this counts as zero */
    double most_operations; /* what the caller will pay */
} spx_system;

typedef struct {
    const char *how; /* the factorisation in words */
    int64_t entries; /* of the factors */
    bool singular;   /* a pivot was zero, or below the tolerance */
    bool doubtful;   /* pivots were not chosen for stability, so the factors need a test */
} spx_factor_report;

typedef struct {
    /* Looks at the pattern and predicts the cost. May leave *self set on failure. */
    sprax_status (*analyse)(const spx_system *system, void **self, spx_direct_cost *cost);
    /* May be repeated with new values. SPRAX_ERROR_NUMERIC says that there are no such factors. */
    sprax_status (*factorise)(void *self, const spx_system *system, spx_factor_report *report);
    /* x = A^+ b, or its adjoint. Each array has room for max(rows, cols) values; b is spent. */
    sprax_status (*solve)(void *self, bool adjoint, void *b, void *x);
    void (*destroy)(void *self);
} spx_factoriser;

extern const spx_factoriser spx_dense_factoriser;

/* What a complex operation costs in real ones. */
static inline double spx_operation_weight(sprax_type type)
{
    return sprax_type_is_complex(type) ? 4 : 1;
}

#endif
