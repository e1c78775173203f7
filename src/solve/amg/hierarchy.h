/* Multigrid's levels, shared by its set-up and its cycle. */
#ifndef SPX_SOLVE_AMG_HIERARCHY_H
#define SPX_SOLVE_AMG_HIERARCHY_H

#include "linalg/matrix.h"
#include "solve/amg/footprint.h"
#include "solve/direct/dense.h"

enum { SPX_MOST_LEVELS = 25 };

typedef struct {
    sprax_matrix *a;
    /* They lead from and to the next level or, across ranks, its footprint. NULL on the last. */
    sprax_matrix *p, *r;
    spx_footprint footprint;
    sprax_vector *d; /* the smoother's inverse diagonal */
    double radius;   /* a bound on the eigenvalues of D A */
    bool chebyshev;
    bool oscillates; /* the next level would be too coarse for its waves */
    int degree;      /* of the smoother's polynomial */
    int visits;      /* to the next level, in one cycle */
    sprax_vector *b, *x, *spare;
    spx_aggregates aggregates; /* kept for new values on the same pattern */
} spx_level;

/* The last level's solver. With none of these the level is only smoothed. */
typedef struct {
    bool is_dense;         /* the same on every rank */
    spx_factors *dense;    /* on the one rank that holds the level */
    sprax_matrix *inverse; /* the same as a matrix, where that rank has a device */
    sprax_matrix *solver;  /* a sparse factorisation, or the preconditioner that was named */
} spx_coarsest;

typedef struct {
    sprax_type type;   /* of the levels */
    long double scale; /* the first level is this times A: a power of two */
    bool hermitian, symmetric;
    bool slender; /* single precision proved too coarse */
    int count;
    spx_level level[SPX_MOST_LEVELS];
    spx_coarsest coarsest;
} spx_hierarchy;

/* hierarchy.c. Builds the levels, on the aggregates of earlier ones where there are any. Takes over
 * the modes. After a failure the hierarchy can only be cleared. */
sprax_status spx_hierarchy_build(const sprax_problem *problem, int block_size, spx_modes modes,
                                 spx_hierarchy *h);
void spx_hierarchy_clear(spx_hierarchy *h);

/* precision.c. Sets `type` and `scale`; and says whether levels that were built need a wider type,
 * which is chosen from then on. */
sprax_status spx_hierarchy_choose_precision(const sprax_problem *problem, spx_hierarchy *h);
sprax_status spx_hierarchy_check_precision(const sprax_options *options, spx_hierarchy *h,
                                           bool *too_coarse);

/* coarsest.c. The solver of the level that was built last. If that is to be the end only on
 * account of its waves, there may be none. */
sprax_status spx_coarsest_create(const sprax_options *options, spx_hierarchy *h);
sprax_status spx_coarsest_create_for_waves(const sprax_options *options, spx_hierarchy *h);
void spx_coarsest_free(spx_coarsest *coarsest);

static inline bool spx_coarsest_exists(const spx_coarsest *coarsest)
{
    return coarsest->is_dense || coarsest->solver;
}

/* level->x = op(A^-1) level->b */
sprax_status spx_coarsest_solve(const spx_coarsest *coarsest, sprax_transpose op,
                                const spx_level *level);

/* spectrum.c. The largest eigenvalue of D A for a Hermitian level, roughly and from below. */
sprax_status spx_level_radius(const spx_level *level, const float *scale, double *radius);

/* transfer.c. The ways to and from the next level, and this one's footprint. It finds aggregates
 * unless the level has them. Free what it has made even after a failure. */
typedef struct {
    const spx_wide_rows *wide;
    const void *d;
    const float *scale; /* by column */
    double threshold, damping, cutoff;
    spx_reach reach;
    int64_t rank_rows;
    bool hermitian, symmetric;
    bool modes_given; /* by the caller */
} spx_coarsening;

typedef struct {
    sprax_csr p, r;
    spx_modes modes; /* of the next level */
} spx_transfers;

sprax_status spx_level_transfers(const spx_coarsening *how, const spx_modes *modes,
                                 spx_level *level, spx_transfers *made);

/* bases.c. Cuts the modes into aggregates and makes them orthonormal there: `tentative` receives
 * those values, by row and ghost, and `coarse` the next level's modes. `label` is by row. */
sprax_status spx_level_bases(const spx_wide_rows *wide, const spx_level *level,
                             const int32_t *label, const spx_modes *modes, spx_modes *tentative,
                             spx_modes *coarse);

/* galerkin.c. R A P, or NULL where it would have more than `most` entries. */
typedef struct {
    const sprax_csr *r;
    const spx_wide_rows *wide;
    const sprax_csr *p;
    const spx_footprint *footprint;
    int group; /* the modes */
    double most;
    const sprax_options *options;
} spx_galerkin;

sprax_status spx_galerkin_product(const spx_galerkin *terms, sprax_matrix **coarse);

/* This rank's rows, as a vector of one process. It is not destroyed. */
static inline sprax_vector spx_own_rows(const sprax_vector *x)
{
    sprax_vector view = *x;
    view.rows = spx_extent_serial(x->rows.local);
    return view;
}

/* cycle.c. z = op(M^-1) r, for vectors of any precision. */
sprax_status spx_cycle(spx_hierarchy *h, bool transposed, const sprax_vector *r, sprax_vector *z);

#endif
