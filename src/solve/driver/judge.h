/* The one place that decides whether a solution has converged: see sprax/solver.h for the test. */
#ifndef SPX_SOLVE_DRIVER_JUDGE_H
#define SPX_SOLVE_DRIVER_JUDGE_H

#include "solve/driver/survey.h"

/* For the system op(A) x = b. */
typedef struct {
    sprax_matrix *a; /* op(A) itself where its entries are known, else A */
    sprax_transpose op;
    bool least_squares;
    long double largest;   /* entry; 0 for an operator */
    sprax_vector *weights; /* that equilibrate the rows; NULL where they are alike */
    sprax_vector *spare, *gradient;
} spx_judge;

sprax_status spx_judge_create(const sprax_matrix *a, const spx_survey *survey, sprax_transpose op,
                              spx_judge *judge);
void spx_judge_clear(spx_judge *judge);

/* What one right-hand side asks for. Sizes are those of b, or of A^H b for least squares. */
typedef struct {
    const sprax_vector *b;
    long double size, target;
    long double weighted_size, weighted_target;
} spx_goal;

sprax_status spx_judge_goal(const spx_judge *judge, const sprax_vector *b, double rtol,
                            long double atol, spx_goal *goal);

typedef struct {
    long double residual, weighted; /* to set against the goal's targets */
    bool converged;
    bool at_rounding;      /* what is still too large is no more than rounding errors */
    long double merit;     /* smaller is better; infinite where x is not finite */
    long double reduction; /* of the residual that would converge */
} spx_verdict;

/* The verdict on x = 0, whose residual is b. */
spx_verdict spx_judge_zero(const spx_judge *judge, const spx_goal *goal);

/* The verdict on x. r receives what a correction to x should solve for. */
sprax_status spx_judge_solution(const spx_judge *judge, const spx_goal *goal, const sprax_vector *x,
                                sprax_vector *r, spx_verdict *verdict);

/* Whether no x can do much better: r is as good as orthogonal to the range of A. */
sprax_status spx_judge_inconsistent(const spx_judge *judge, const sprax_vector *r, bool *is);

/* ||op(A)^H r|| at any scale. `spare` is like r, and `gradient` receives a multiple of it. */
sprax_status spx_gradient_norm(const sprax_matrix *a, sprax_transpose op, const sprax_vector *r,
                               sprax_vector *spare, sprax_vector *gradient, long double *norm);

#endif
