/* The threads behind the parallel loop. */
#ifndef SPX_BASE_TEAM_H
#define SPX_BASE_TEAM_H

#include "base/thread_pool.h"

/* Runs every part of the loop on this many members, and returns the seconds that they worked in
 * all. The caller is member 0, and may stand in for others, so no part may wait for another. */
double spx_team_run(int members, const spx_loop *loop);

/* How many of these OpenMP threads the caller, who is one, may ask for. libgomp ends the process
 * where a limit keeps it from starting one. */
int spx_team_affordable(int threads);

#endif
