/* Watching a method's rate, to tell when it is not worth going on. It counts iterations, never
 * seconds, so the same input takes the same route. */
#ifndef SPX_SOLVE_DRIVER_PACE_H
#define SPX_SOLVE_DRIVER_PACE_H

#include <sprax/core.h>

/* Why one run of a method ended. */
typedef enum {
    SPX_GO_ON,
    SPX_REACHED, /* by its own estimate */
    SPX_FLOOR,   /* it has come far and stopped: time to look at the true residual */
    SPX_SLOW,    /* at this rate another route is cheaper */
    SPX_STAGNATED,
    SPX_DIVERGED,
    SPX_BROKE_DOWN,
    SPX_LIMIT,
    SPX_CRITERION,
    SPX_CANCELLED
} spx_halt;

enum { SPX_PACE_MEMORY = 64 };

/* Residuals are relative to the run's first. Set the first five members, and zero the rest. */
typedef struct {
    double target;
    double horizon;   /* what patience is measured to, where the target is only a bound; or 0 */
    int64_t patience; /* the most iterations that may be still to come; 0 for any */
    int64_t plateau;  /* the most that may pass with no gain; 0 for any */
    double floor;     /* below this, a short plateau ends the run */

    int64_t iterations, last_gain;
    double best, at_last_gain, at_last_doubling;
    double earlier[SPX_PACE_MEMORY]; /* the best, by iteration modulo the length */
} spx_pace;

spx_halt spx_pace_step(spx_pace *pace, double residual);

#endif
