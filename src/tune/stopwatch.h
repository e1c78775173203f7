/* Timing products, for trials and benchmarks. */
#ifndef SPX_TUNE_STOPWATCH_H
#define SPX_TUNE_STOPWATCH_H

#include "format/storage.h"

enum { SPX_MOST_SAMPLES = 11 };

/* The vectors that timed products use. */
typedef struct {
    void *x, *y;
    void *ballast; /* written before each product to empty the caches; or NULL */
    size_t ballast_bytes;
} spx_stopwatch;

/* x is filled with values near 1, which the storage of any format multiplies at its usual speed. */
sprax_status spx_stopwatch_create(const sprax_csr *a, bool cold, spx_stopwatch *watch);
void spx_stopwatch_free(spx_stopwatch *watch);

/* A storage and its times for one product. Start from {storage}. */
typedef struct {
    spx_storage *storage;
    int64_t batch; /* products timed together */
    int samples;
    double sample[SPX_MOST_SAMPLES];
    double seconds, deviation;
} spx_runner;

/* Times each runner for about `seconds`, but at least three times. They take turns, so that a
 * change in the machine's speed touches all alike. Earlier samples are dropped. */
sprax_status spx_race(const spx_stopwatch *watch, spx_runner *runners, int count, double seconds);

/* Sets `seconds` and `deviation` from the samples. */
void spx_runner_summarise(spx_runner *r);

/* The bytes a second that the scope's threads read from memory. */
sprax_status spx_measure_bandwidth(double *bandwidth);

#endif
