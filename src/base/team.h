/* The threads behind the parallel loop: OpenMP's where it is built in, or else our own. */
#ifndef SPX_BASE_TEAM_H
#define SPX_BASE_TEAM_H

/* One member's work. It returns the seconds that it took. */
typedef double (*spx_team_task)(const void *data, int member, int members);

/* Runs the task once for each member, and returns the sum of the results. The caller is member 0,
 * and may stand in for others, so no member may wait for another. */
double spx_team_run(int members, spx_team_task task, const void *data);

/* How many of these OpenMP threads the caller, who is one, may ask for. libgomp ends the process
 * where a limit keeps it from starting one. */
int spx_team_affordable(int threads);

/* The same as spx_team_run on POSIX threads, in any build. */
double spx_pool_run(int members, spx_team_task task, const void *data);

#endif
