/* What the tests of complete and incomplete factorisations share. */
#ifndef TESTS_INVERSES_H
#define TESTS_INVERSES_H

#include "solve/preconditioner.h"
#include "support/support.h"

typedef enum { GENERAL, SYMMETRIC, HERMITIAN } symmetry;

sprax_status factorise(const sprax_matrix *a, symmetry kind, const sprax_preconditioner *how,
                       const char *settings, sprax_matrix **m);

sprax_vector *product_of(const sprax_matrix *a, sprax_transpose op, const sprax_vector *x);
sprax_vector *random_input(const sprax_matrix *a, sprax_transpose op);

/* The largest relative residual that one application of m leaves, for A, its transpose and its
 * adjoint, with consistent right-hand sides. */
double inversion_error(const sprax_matrix *a, const sprax_matrix *m);

void assert_described(const sprax_matrix *m, const char *words);

/* A ring with random chords and no diagonal, so that every pivot must be sought. */
sprax_matrix *hollow_matrix(sprax_type type, int n, int chords, symmetry kind, sprax_scalar scale);

/* Fails each allocation of making and refreshing it. Takes over `a`. */
void assert_survives_failures(sprax_matrix *a, symmetry kind, const sprax_preconditioner *how,
                              const char *settings);

#endif
