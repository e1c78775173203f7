#include "solve/driver/pace.h"
#include "base/scalar.h"

#include <math.h>

/* The residuals of CG and BiCGStab may peak far above their start and still come down. */
static const double diverged = 1e12;
static const double gain = 0.9;

/* Extrapolates from the later half of the run, since the first iterations, which remove the rough
 * part of the residual, flatter any method. */
static double iterations_to_come(const spx_pace *pace)
{
    const int64_t span = spx_min(pace->iterations / 2, SPX_PACE_MEMORY - 1);
    const double before = pace->earlier[(pace->iterations - span) % SPX_PACE_MEMORY];
    return pace->best < before
               ? (double)span * log(fmax(pace->target, pace->horizon) / pace->best) /
                     log(pace->best / before)
               : INFINITY;
}

/* An estimate may fall like a power of the count, which never stops gaining and never arrives, as
 * MINRES's does on an unsymmetric matrix. A true rate gains ever more from one doubling to the
 * next. */
static bool creeps(spx_pace *pace)
{
    enum { LONG_RUN_PLATEAUS = 50, LEAST_GAIN_A_DOUBLING = 4 };
    if (pace->iterations & (pace->iterations - 1)) return false;
    const double before = pace->at_last_doubling;
    pace->at_last_doubling = pace->best;
    return pace->plateau > 0 && pace->iterations > LONG_RUN_PLATEAUS * pace->plateau &&
           LEAST_GAIN_A_DOUBLING * pace->best > before;
}

spx_halt spx_pace_step(spx_pace *pace, double residual)
{
    enum { LEAST_EVIDENCE = 8, SHORT_PLATEAU = 60, LEAST_SHARE = 6 };
    if (pace->iterations++ == 0) pace->best = pace->at_last_gain = 1;
    pace->best = fmin(pace->best, residual);
    if (residual <= pace->target) return SPX_REACHED;
    if (!(residual < diverged)) return SPX_DIVERGED;

    pace->earlier[pace->iterations % SPX_PACE_MEMORY] = pace->best;
    if (pace->best < gain * pace->at_last_gain) {
        pace->at_last_gain = pace->best;
        pace->last_gain = pace->iterations;
    }
    const int64_t idle = pace->iterations - pace->last_gain;
    if (pace->best < pace->floor && idle > SHORT_PLATEAU + pace->last_gain / 2) return SPX_FLOOR;
    if (creeps(pace)) return SPX_FLOOR;
    if (pace->plateau > 0 && idle > pace->plateau + pace->last_gain) return SPX_STAGNATED;
    if (pace->patience == 0 || pace->best <= pace->horizon ||
        pace->iterations < spx_max(LEAST_EVIDENCE, pace->patience / LEAST_SHARE))
        return SPX_GO_ON;
    return iterations_to_come(pace) > (double)pace->patience ? SPX_SLOW : SPX_GO_ON;
}
