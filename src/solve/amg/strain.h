/* The two operators from which a solid's positions are recovered. They act on *fields*, which hold
 * a row a node and a column an axis.
 *
 * A rotation about axis k moves the node at x by E_k x, the cross product of e_k and x, and strains
 * nothing. So the true positions are a null vector of M = sum_k E_k^T A E_k, which is never formed.
 * L is the Laplacian that the traces of A's blocks form. */
#ifndef SPX_SOLVE_AMG_STRAIN_H
#define SPX_SOLVE_AMG_STRAIN_H

#include "linalg/matrix.h"

enum { SPX_MOST_AXES = 3, SPX_MOST_MIXTURES = SPX_MOST_AXES * SPX_MOST_AXES };

typedef struct {
    int axes;
    double scale;
    sprax_matrix *a; /* in double precision */
    sprax_matrix *laplacian;
    double *support; /* by node: the symmetric part of the sum of its row's blocks */
    double *rim;     /* by node: the size of the other part, as a share of that of all nodes */
    sprax_vector *motion, *force;
} spx_strain;

/* Of `scale` A. Free it even after a failure. */
sprax_status spx_strain_create(const sprax_problem *problem, int axes, long double scale,
                               spx_strain *r);
void spx_strain_free(spx_strain *r);

/* Shifts a field to the origin from which M measures; or to a mean of 0. */
sprax_status spx_strain_centre(const spx_strain *r, sprax_vector *x);
sprax_status spx_field_take_off_mean(sprax_vector *x);

/* y = M x, for a centred x. */
sprax_status spx_strain_apply(const spx_strain *r, const sprax_vector *x, sprax_vector *y);

/* M between the fields that hold column j of a centred x on axis c, numbered j axes + c. */
sprax_status spx_strain_project(const spx_strain *r, const sprax_vector *x,
                                double m[SPX_MOST_MIXTURES][SPX_MOST_MIXTURES]);

#endif
