/* For the C programs that time features: each prints the seconds of one call, and nothing else. */
#ifndef BENCH_FEATURES_HARNESS_H
#define BENCH_FEATURES_HARNESS_H

#include <sprax/sprax.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* As in harness.py. */
#define BUDGET_S 0.15
#define BATCH_S 0.005

typedef void timed_call(void *state);

static inline void check(sprax_status status)
{
    if (status == SPRAX_OK) return;
    fprintf(stderr, "%s\n", sprax_last_error());
    exit(EXIT_FAILURE);
}

static inline double now(void)
{
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static inline double seconds_for(timed_call *call, void *state, int calls)
{
    double start = now();
    for (int k = 0; k < calls; k++) call(state);
    return (now() - start) / calls;
}

/* Prints the best of the batches that fit the budget. A long call runs once. */
static inline void print_best_seconds(timed_call *call, void *state)
{
    double end = now() + BUDGET_S;
    double best = seconds_for(call, state, 1);
    while (now() < end) {
        double seconds = seconds_for(call, state, 1 + (int)(BATCH_S / (best + 1e-8)));
        if (seconds < best) best = seconds;
    }
    printf("%.6g\n", best);
}

#endif
