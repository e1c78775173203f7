/* Solving A x = b.
 *
 * "Converged" means that the residual, recomputed from the caller's A, b and the returned x, has
 * ||b - Ax|| <= max(rtol ||b||, atol) in every column, and that the same holds for the equilibrated
 * rows, or has reached rounding level there. A rectangular system is solved in the least-squares
 * sense, to ||A^H r|| <= max(rtol ||A^H b||, atol), with minimum norm when underdetermined.
 * Not converging is a result, not an error: the status is SPRAX_OK and x is the best one found.
 *
 * For a matrix that ranks share (ranks.h), every call but _history and _destroy is collective, and
 * gives every rank the same answer. */
#ifndef SPRAX_SOLVER_H
#define SPRAX_SOLVER_H

#include <sprax/matrix.h>

typedef struct sprax_solver sprax_solver;

typedef enum {
    SPRAX_REASON_TOLERANCE, /* converged */
    SPRAX_REASON_CRITERION, /* the `stop` option's criterion was met */
    SPRAX_REASON_MAX_ITERATIONS,
    SPRAX_REASON_BREAKDOWN,
    SPRAX_REASON_DIVERGED,
    SPRAX_REASON_STAGNATED,
    SPRAX_REASON_ROUNDING, /* the tolerance is below what the precision can reach */
    SPRAX_REASON_SINGULAR, /* singular, and b is not in the range */
    SPRAX_REASON_CANCELLED /* by the monitor */
} sprax_reason;

SPRAX_API const char *sprax_reason_name(sprax_reason reason);

#define SPRAX_NAME_SIZE 64

/* With several columns: the most iterations, the largest residual and the first failure. */
typedef struct {
    bool converged;
    sprax_reason reason;
    int64_t iterations;
    double residual;  /* ||b - Ax|| / ||b||, or ||A^H r|| / ||A^H b|| for least squares */
    double projected; /* the share of b that a declared null space removed, in norm */
    bool factorised;  /* whether the whole matrix was */
    double seconds;   /* of this call, set-up included */
    char method[SPRAX_NAME_SIZE], preconditioner[SPRAX_NAME_SIZE], format[SPRAX_NAME_SIZE];
    char device[SPRAX_NAME_SIZE];
    int ranks;
    char message[512]; /* the reason in words and, after a failure, a next step */
} sprax_result;

/* Solves once, from x = 0. b and x have the matrix's type or, for a real matrix, its complex
 * form, and may have several columns. They must not overlap. */
SPRAX_API sprax_status sprax_solve(const sprax_matrix *a, const sprax_vector *b,
                                   const sprax_options *options, sprax_vector *x,
                                   sprax_result *result);

/* A solver keeps its set-up from one solve to the next. Threads that share one take turns. */
SPRAX_API sprax_status sprax_solver_create(const sprax_matrix *a, const sprax_options *options,
                                           sprax_solver **solver);
SPRAX_API void sprax_solver_destroy(sprax_solver **solver);

/* Does now the set-up that the first solve would otherwise do. */
SPRAX_API sprax_status sprax_solver_set_up(sprax_solver *solver);

/* Moves to a matrix with new values, pattern or size, and keeps what still holds. */
SPRAX_API sprax_status sprax_solver_update(sprax_solver *solver, const sprax_matrix *a);

/* What the caller knows about the problem. Each is copied; NULL withdraws it. */
typedef enum {
    SPRAX_NULL_SPACE,      /* columns that span the null space of A, and of its adjoint */
    SPRAX_NEAR_NULL_SPACE, /* columns that A nearly annihilates, for multigrid */
    SPRAX_COORDINATES      /* one row a node, and two or three real columns */
} sprax_hint;

SPRAX_API sprax_status sprax_solver_set_hint(sprax_solver *solver, sprax_hint which,
                                             const sprax_vector *columns);

/* The caller's own preconditioner: a matrix or operator that approximates the inverse of A. For a
 * tall A it is square, and A times it should be well conditioned. */
SPRAX_API sprax_status sprax_solver_set_preconditioner(sprax_solver *solver, const sprax_matrix *m);

typedef struct sprax_progress {
    int64_t column, iteration;
    double residual; /* the method's own estimate, relative as in sprax_result */
    double target;   /* the relative residual that is sought */
    double seconds;
    const char *method, *preconditioner;
    /* Writes the current iterate to x, a single column of the solution's type. Collective. */
    sprax_status (*solution)(const struct sprax_progress *progress, sprax_vector *x);
} sprax_progress;

/* One solve's particulars. All zeros, or a NULL request, is the plain solve from x = 0. */
typedef struct {
    sprax_transpose op;
    bool use_guess; /* start from what x holds */
    /* Replaces the solver's rtol, atol, max_iterations and stop, where set, for this solve. */
    const sprax_options *options;
    /* Called after each iteration; returning false, on any rank, cancels the solve. */
    bool (*monitor)(void *data, const sprax_progress *progress);
    void *monitor_data;
} sprax_request;

SPRAX_API sprax_status sprax_solver_solve(sprax_solver *solver, const sprax_vector *b,
                                          const sprax_request *request, sprax_vector *x,
                                          sprax_result *result);

/* The relative residuals of the last solve's last column, from iteration 0. Valid until the next
 * solve. */
SPRAX_API const double *sprax_solver_history(const sprax_solver *solver, int64_t *count);

/* What the solver saw in the matrix, each route that it tried, and why. */
SPRAX_API sprax_status sprax_solver_explain(const sprax_solver *solver, sprax_rendering how,
                                            char **text);

/* The operator that applies the named preconditioner or factorisation of A. */
SPRAX_API sprax_status sprax_preconditioner_create(const sprax_matrix *a, const char *name,
                                                   const sprax_options *options, sprax_matrix **m);

typedef enum { SPRAX_FORMATS, SPRAX_METHODS, SPRAX_PRECONDITIONERS } sprax_catalogue;

/* The names that `format`, `method` and `preconditioner` accept; NULL past the last. */
SPRAX_API const char *sprax_catalogue_name(sprax_catalogue which, int index);

#endif
