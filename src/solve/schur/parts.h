/* What the block Schur preconditioner is made of. With K = [A G; H C] in the order of the split,
 *
 *     p = S^-1 r_p,    u = A^-1 (r_u - G p),
 *
 * where S stands for C - H A^-1 G. The vectors here are in that order. */
#ifndef SPX_SOLVE_SCHUR_PARTS_H
#define SPX_SOLVE_SCHUR_PARTS_H

#include "linalg/matrix.h"
#include "solve/schur/sides.h"

/* The preconditioner of A, and what is needed to tell whether it suits a later matrix. */
typedef struct {
    sprax_matrix *inverse;
    sprax_vector *diagonal; /* of A as augmented */
    sprax_vector *probe;    /* A, not augmented, times a fixed vector */
    double theta;           /* the least eigenvalue of D^-1 A; 0 until needed */
    int served;             /* how many matrices */
} spx_schur_main;

typedef struct {
    spx_extent main, field, constraints; /* the last is the field and then the border */
    int32_t *order;                      /* NULL where K is in that order already */
    bool augmented;
    spx_schur_main a;
    sprax_matrix *g;
    sprax_vector *scaling;       /* S^-1 = scaling + theta field_inverse */
    sprax_matrix *field_inverse; /* or NULL */
    sprax_vector *work, *in, *out;
} spx_schur_parts;

/* Takes A's preconditioner from `earlier`, which may be NULL, if A has changed by less than
 * `drift` in proportion. Free the parts even after a failure. */
sprax_status spx_schur_build(const sprax_problem *problem, const spx_schur_main *earlier,
                             double drift, spx_schur_parts *parts);
void spx_schur_free(spx_schur_parts *parts);

#endif
