/* Timings to train on, from a benchmark or from the files that one wrote. */
#ifndef SPX_IO_TUNING_TIMINGS_H
#define SPX_IO_TUNING_TIMINGS_H

#include "tune/bench.h"
#include "tune/training.h"

/* Start from {0}, and free `seen` with spx_free. */
typedef struct {
    spx_observation *seen;
    int64_t count, room, runs;
    char processor[SPX_PROCESSOR_ROOM]; /* that they were all measured on */
} spx_timings;

/* Both take the warm-cache timings of the planner's candidates, and leave the rest. */
sprax_status spx_timings_take(spx_timings *timings, const sprax_bench *bench);
sprax_status spx_timings_read(spx_timings *timings, const char *path);

#endif
