/* The table behind which each complete factorisation sits. */
#ifndef SPX_SOLVE_DIRECT_FACTORISER_H
#define SPX_SOLVE_DIRECT_FACTORISER_H

#include "solve/direct/direct.h"

/* What is factorised: double or complex double, scaled so that the largest entries are near 1. */
typedef struct {
    sprax_csr a;
    bool hermitian, symmetric;
    double tolerance;       /* a pivot below this counts as zero */
    double threshold;       /* a pivot may be this much smaller than the rest of its column */
    double shift;           /* what the multifrontal method adds to the diagonal */
    double most_operations; /* what the caller will pay */
} spx_system;

typedef struct {
    const char *how;  /* the factorisation in words */
    int64_t entries;  /* of the factors */
    bool singular;    /* a pivot was zero, or below the tolerance */
    bool doubtful;    /* entries grew so much, say, that the factors need a test */
    bool cannot_fail; /* singular or not, they need none */
} spx_factor_report;

typedef struct {
    /* Looks at the pattern and predicts the cost. May leave *self set on failure. */
    sprax_status (*analyse)(const spx_system *system, void **self, spx_direct_cost *cost);
    /* May be repeated with new values. SPRAX_ERROR_NUMERIC says that there are no such factors. */
    sprax_status (*factorise)(void *self, const spx_system *system, spx_factor_report *report);
    /* x = A^+ b, or its adjoint. Each array has room for max(rows, cols) values; b is spent. */
    sprax_status (*solve)(void *self, bool adjoint, void *b, void *x);
    void (*destroy)(void *self);
    /* Optional, for a square matrix: `solve` in place, for several columns one after the other. */
    sprax_status (*solve_columns)(void *self, bool adjoint, int64_t count, void *x);
} spx_factoriser;

extern const spx_factoriser spx_dense_factoriser, spx_band_factoriser, spx_frontal_factoriser,
    spx_augmented_factoriser;
extern const spx_factoriser spx_cholmod_factoriser, spx_klu_factoriser, spx_umfpack_factoriser,
    spx_spqr_factoriser, spx_damped_factoriser;

static inline sprax_status spx_fail_without_suitesparse(void)
{
#ifdef __EMSCRIPTEN__
    const char *cure = "try 'direct' or an iterative method";
#else
    const char *cure = "install libsuitesparse-dev and build sprax again";
#endif
    return sprax_fail(SPRAX_ERROR_UNSUPPORTED,
                      "this factorisation needs SuiteSparse, which is not built in: %s", cure);
}

static inline sprax_status spx_fail_singular(const char *who)
{
    return sprax_fail(SPRAX_ERROR_NUMERIC, "%s found the matrix singular: try 'direct' or 'qr'",
                      who);
}

/* What the band factoriser would cost for a square matrix of any type. */
spx_direct_cost spx_band_cost(const sprax_csr *a);

/* Does nothing to real values. */
void spx_conjugate_in_place(sprax_type type, int64_t n, void *x);

/* Whether a pivot of this size may be what rounding left of a zero. */
static inline bool spx_pivot_is_noise(const spx_system *system, double size)
{
    return !(size > system->tolerance * (1 + (double)system->a.rows / 16));
}

/* What a complex operation costs in real ones. */
static inline double spx_operation_weight(sprax_type type)
{
    return sprax_type_is_complex(type) ? 4 : 1;
}

#endif
