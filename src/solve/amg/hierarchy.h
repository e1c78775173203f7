/* Multigrid's levels, shared by its set-up and its cycle. */
#ifndef SPX_SOLVE_AMG_HIERARCHY_H
#define SPX_SOLVE_AMG_HIERARCHY_H

#include "linalg/matrix.h"
#include "solve/amg/aggregation.h"
#include "solve/direct/dense.h"

enum { SPX_MOST_LEVELS = 25 };

typedef struct {
    sprax_matrix *a, *p, *r; /* p and r lead from and to the next level; NULL on the last */
    sprax_vector *d;         /* the smoother's inverse diagonal */
    double radius;           /* a bound on the eigenvalues of D A */
    bool chebyshev;
    bool oscillates; /* the next level would be too coarse for its waves */
    int degree;      /* of the smoother's polynomial */
    int visits;      /* to the next level, in one cycle */
    sprax_vector *b, *x, *spare;
    spx_aggregates aggregates; /* kept for new values on the same pattern */
} spx_level;

typedef struct {
    sprax_vector *positions; /* of the nodes, where they were recovered from A */
    sprax_type type;         /* of the levels */
    long double scale;       /* the first level is this times A: a power of two */
    bool hermitian, symmetric;
    bool slender; /* single precision proved too coarse */
    int count;
    spx_level level[SPX_MOST_LEVELS];
    /* The last level's inverse, dense or sparse; with neither it is only smoothed. */
    spx_factors *dense;
    sprax_matrix *factors;
    const char *modes_from; /* in words */
} spx_hierarchy;

/* hierarchy.c. Builds the levels, on the aggregates of earlier ones where there are any. Takes over
 * the modes. After a failure the hierarchy can only be cleared. */
sprax_status spx_hierarchy_build(const sprax_problem *problem, int block_size, spx_modes modes,
                                 spx_hierarchy *h);
void spx_hierarchy_clear(spx_hierarchy *h);

/* inverse.c. Turns `dense` into `factors`, a matrix that a device can multiply by. */
sprax_status spx_hierarchy_invert_coarsest(spx_hierarchy *h);

/* spectrum.c. The largest eigenvalue of D A for a Hermitian level, roughly and from below. */
sprax_status spx_level_radius(const spx_level *level, const float *scale, double *radius);

/* transfer.c. The prolongator of a level, and the modes of the next. It finds aggregates
 * unless they are given. */
typedef struct {
    const sprax_csr *a;
    const void *d;
    const float *scale;
    double threshold, damping, cutoff;
    spx_reach reach;
} spx_coarsening;

sprax_status spx_level_prolongator(const spx_coarsening *how, spx_aggregates *aggregates,
                                   const spx_modes *modes, sprax_csr *p, spx_modes *coarse_modes);

/* cycle.c. z = op(M^-1) r, for vectors of any precision. */
sprax_status spx_cycle(spx_hierarchy *h, bool transposed, const sprax_vector *r, sprax_vector *z);

#endif
