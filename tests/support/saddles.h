/* Saddle points, for the tests of the Schur preconditioner. */
#ifndef TESTS_SUPPORT_SADDLES_H
#define TESTS_SUPPORT_SADDLES_H

#include "support/support.h"

/* Flow on a staggered grid of side x side cells in a closed box. */
typedef struct {
    int side;
    sprax_type type;
    double sign;       /* of the whole matrix, and its scale */
    double mass;       /* added to the velocities' diagonal */
    double compliance; /* minus the pressures' diagonal */
    bool skew;         /* the constraints' rows are negated */
    bool interleaved;  /* a cell's unknowns are neighbours */
    bool zero_mean;    /* one more multiplier fixes the pressure */
} flow;

sprax_matrix *flow_matrix(flow f);

/* A free membrane that only multipliers hold, on nodes [first, first + count) of one edge. */
sprax_matrix *held_membrane(int side, int first, int count, double stiffness);

#endif
