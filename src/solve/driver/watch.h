/* What happens after each iteration: the history, the caller's monitor and criterion, interrupts,
 * and the watch on the rate. */
#ifndef SPX_SOLVE_DRIVER_WATCH_H
#define SPX_SOLVE_DRIVER_WATCH_H

#include "solve/driver/pace.h"
#include "solve/driver/solver.h"

/* The solve of one column, under way. */
typedef struct {
    sprax_progress progress; /* first, so that its `solution` can find the rest */
    sprax_solver *solver;
    const spx_column *column;
    const spx_judge *judge;
    spx_goal goal;
    spx_verdict verdict; /* on column->x, the best solution so far */
    bool running;        /* a method holds a newer iterate than x */
    spx_pace pace;
    spx_halt halt;
    sprax_status status;
} spx_watch;

void spx_watch_begin(spx_watch *watch);

/* The residual of x relative to b. */
double spx_watch_residual(const spx_watch *watch);

/* For spx_run: told the method's estimate relative to the residual of x. */
bool spx_watch_iteration(void *watch, double estimate);

/* The same for a step of refinement, after its verdict. */
void spx_watch_refinement(spx_watch *watch);

/* Whether the caller's criterion holds for x itself. */
sprax_status spx_watch_criterion_holds(spx_watch *watch, bool *holds);

#endif
