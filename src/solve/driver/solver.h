/* The solver's state, shared by the files of this folder.
 *
 * A solve is iterative refinement around whichever route is current: the judge recomputes the
 * residual, the corrector turns it into a correction, and a route that stops gaining gives way to
 * the next, from the best x so far. */
#ifndef SPX_SOLVE_DRIVER_SOLVER_H
#define SPX_SOLVE_DRIVER_SOLVER_H

#include "solve/criterion.h"
#include "solve/driver/corrector.h"
#include "solve/driver/journal.h"
#include "solve/driver/null_space.h"

/* A preconditioner that was built for earlier values. Rates are in iterations a digit. */
typedef struct {
    bool stale;
    bool same_pattern; /* as it was built for */
    double fresh_rate; /* in its first solve; 0 if there has been none */
    double excess;     /* the iterations that keeping it has added */
} spx_staleness;

struct sprax_solver {
    spx_lock lock;
    bool busy; /* within a call, which a monitor must not re-enter */
    spx_given system;
    bool surveyed;
    spx_null_space *null_space; /* the declared one, or NULL */
    spx_null_space *constant;   /* the constants that were found null, or NULL */
    spx_judge judge[3];         /* by sprax_transpose, each made when first needed */

    spx_strategy strategy;
    int route;       /* the current one, or the count when all have failed */
    bool factorised; /* some route so far has */
    bool singular;   /* ... and found the matrix singular */
    spx_corrector corrector;
    spx_staleness staleness;
    spx_journal journal;
};

/* solver.c: takes the solver's lock and applies its matrix's options and then its own. Leaving
 * gives every rank the same status. */
typedef struct {
    spx_scope outer, of_matrix;
    sprax_matrix *a; /* held against updates */
} spx_solver_call;

sprax_status spx_solver_enter(sprax_solver *solver, spx_solver_call *call);
sprax_status spx_solver_leave(sprax_solver *solver, const spx_solver_call *call,
                              sprax_status status);

/* lifecycle.c: surveys the matrix and chooses routes, or follows an update made in place. */
sprax_status spx_solver_catch_up(sprax_solver *solver);
sprax_status spx_solver_follow(sprax_solver *solver, const sprax_matrix *a);
void spx_solver_forget(sprax_solver *solver);

/* Widens `constant` to a constant on each floating part, once for these values. */
sprax_status spx_solver_seek_parts(sprax_solver *solver);

/* The judge of op(A) x = b, made when first needed. */
sprax_status spx_solver_judge(sprax_solver *solver, sprax_transpose op, const spx_judge **judge);

/* Builds the preconditioner for the current values. */
sprax_status spx_solver_refresh(sprax_solver *solver, const char *why);

/* Accounts for a solve that gained `digits` in so many iterations. */
void spx_solver_note_rate(sprax_solver *solver, int64_t iterations, double digits);

/* routes.c: sets up the current route or, if it cannot be, the first after it that can.
 * corrector.ready says whether there was one. */
sprax_status spx_solver_ready_route(sprax_solver *solver);
sprax_status spx_solver_next_route(sprax_solver *solver);
void spx_solver_rewind(sprax_solver *solver);

/* Opens a journal entry for the corrector's route. */
spx_attempt *spx_solver_note_route(sprax_solver *solver, const char *why);

/* Adds to that entry what a device has left to the host. */
void spx_solver_note_places(sprax_solver *solver);

/* One column of the matrix's own type, and what is asked of it. */
typedef struct spx_column {
    const sprax_vector *b;
    sprax_vector *x;
    const sprax_request *request;
    int64_t index;
    double rtol, begun;
    long double atol;
    int64_t max_iterations;   /* -1 for no limit */
    spx_criterion *criterion; /* or NULL */
    bool monitored;           /* on any rank */
    bool cancelled;           /* already: x is only judged */
    bool from_batch;          /* the guess is the solver's own, so it must beat x = 0 */
    /* Where x is the real or imaginary part of the caller's column: both parts. Else NULL. */
    const sprax_vector *parts;
} spx_column;

typedef struct {
    bool converged;
    sprax_reason reason;
    int64_t iterations;
    long double residual, size, removed; /* norms: of the residual, of b, and of its null part */
    bool false_null_space;               /* the residual lies along the declared one */
    bool floats;                         /* b lies along the constants that were found null */
    bool hidden_rows;                    /* only the equilibrated test failed */
    bool cancelled;                      /* even if it converged in that same iteration */
} spx_column_outcome;

/* column.c */
sprax_status spx_solve_column(sprax_solver *solver, const spx_column *column,
                              spx_column_outcome *outcome);

/* together.c: how many of `wanted` further columns the current route solves faster at once, as this
 * rank sees it. */
int64_t spx_together_width(const sprax_solver *solver, const spx_column *column, int64_t wanted);

/* Writes guesses to the columns of x, which as a rule have converged already. `like` is the count
 * of iterations that an earlier column took. */
sprax_status spx_solve_together(sprax_solver *solver, const spx_column *columns, int64_t like,
                                int64_t *iterations);

/* result.c: what the caller is told about a column. */
void spx_result_describe(const sprax_solver *solver, const spx_column *column,
                         const spx_column_outcome *outcome, sprax_result *result);

#endif
