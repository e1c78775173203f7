/* The solve of one column, shared by column.c (the loop over routes), correction.c (one run of a
 * route) and causes.c (null spaces, and other causes of failure that lie in the system). */
#ifndef SPX_SOLVE_DRIVER_COLUMN_H
#define SPX_SOLVE_DRIVER_COLUMN_H

#include "solve/driver/watch.h"

typedef struct {
    spx_watch watch;
    const spx_null_space *null_space; /* what is projected out, or NULL */
    sprax_vector *b;                  /* the projected right-hand side, where there is one */
    sprax_vector *r, *d;
    long double unreachable; /* the norm of b along constants that were found null */
    bool false_null_space;
    bool x_is_zero;
    bool fixed_work;     /* no tolerance: the caller's count or criterion alone ends it */
    bool bounded;        /* by a count or a time, so a plateau need not end it */
    bool seeks_residual; /* by the caller's criterion, so only a better x will do */
    bool routes_passed;  /* by earlier solves, and they may yet serve this one */
    bool r_is_spent;     /* by a correction that was rejected */
    bool done;
    sprax_reason reason;
} spx_column_solve;

static inline void spx_column_finish(spx_column_solve *s, sprax_reason reason)
{
    s->done = true;
    s->reason = reason;
}

/* correction.c */

sprax_status spx_column_judge(spx_column_solve *s, const sprax_vector *x, spx_verdict *verdict);

/* r = b - A x for the best x. */
sprax_status spx_column_restore_residual(spx_column_solve *s);

bool spx_column_criterion_succeeds(const spx_column_solve *s);

/* Runs the current route once, and keeps x + d if that is better. `gained` is by how much. */
sprax_status spx_column_correct(spx_column_solve *s, long double *gained);

/* causes.c */

/* Constants that were found null are projected out only if b's share of them rules out the
 * tolerance: the rest is then solved, for the best x. */
sprax_status spx_column_project_found(spx_column_solve *s, bool *did);

/* A declared null space is always projected out. */
sprax_status spx_column_project_declared(spx_column_solve *s, long double *removed);

/* Finding floating parts takes a pass over A, so it waits until a route has failed. If they
 * explain that, the same route goes on without them. */
sprax_status spx_column_blame_floating_parts(spx_column_solve *s, bool *blamed);

/* b has lost the declared directions, so only A x can bring them back: they are then not null for
 * the adjoint, and no route can help. */
sprax_status spx_column_blame_declaration(spx_column_solve *s);

/* Whether x has grown along the null space of a singular matrix, with no solution to show for it.
 */
sprax_status spx_column_is_inflated(const spx_column_solve *s, const sprax_vector *x,
                                    const spx_verdict *verdict, bool *is);

/* Ends the solve where a fit with singular factors has left a residual that no x can lessen. The
 * factors stay, for the next right-hand side. */
sprax_status spx_column_blame_range(spx_column_solve *s);

/* Names the cause where it lies in the system and not in the route. */
sprax_status spx_column_diagnose(spx_column_solve *s);

/* b lay partly along constants that were found null, so the system has no solution. They are the
 * whole cause only if the rest was solved. */
void spx_column_count_unreachable(const spx_column_solve *s, spx_column_outcome *outcome);

#endif
