/* A pool of POSIX threads, which serves one caller at a time. */
#ifndef SPX_BASE_THREAD_POOL_H
#define SPX_BASE_THREAD_POOL_H

#include "base/loop.h"

/* In seconds. */
typedef struct {
    double worked; /* by all members together */
    double late;   /* the longest that a share waited to be taken up; 0 where threads never spin */
} spx_team_times;

/* Runs the loop on this many members, unless it returns false: another caller has the pool. */
bool spx_thread_pool_run(int members, const spx_loop *loop, spx_team_times *times);

/* The further threads that are known to start. */
typedef struct {
    int threads;
    double refused_until;
} spx_thread_room;

/* Tries threads out until the room holds `wanted`, and returns how many of those it holds. */
int spx_thread_room_grow(spx_thread_room *room, int wanted);

#endif
