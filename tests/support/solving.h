/* Solving in one line, for the tests of the solver. */
#ifndef TESTS_SUPPORT_SOLVING_H
#define TESTS_SUPPORT_SOLVING_H

#include "support/support.h"

/* A system with room for its solution. */
typedef struct {
    sprax_matrix *a;
    sprax_vector *b, *x;
} test_system;

/* Takes over `a`. b is random, or with `consistent` the product of A and a random vector. */
test_system system_of(sprax_matrix *a, bool consistent);
void system_free(test_system *system);

/* Solves with these settings, and asserts that x is finite and that the reported residual of a
 * square system is the true one. */
sprax_result solve_with(const test_system *system, const char *settings);

sprax_solver *solver_with(const sprax_matrix *a, const char *settings);

/* Whether the solver's explanation contains `words`. */
bool explains(const sprax_solver *solver, const char *words);
void assert_explains(const sprax_solver *solver, const char *words);

/* Adds an edge to a graph Laplacian. */
void triplets_link(triplets *entries, int64_t i, int64_t j, long double conductance);

/* A graph Laplacian on a square grid, plus `ground` on the first diagonal entry. */
sprax_matrix *floating_grid(int64_t side, double ground);

#endif
