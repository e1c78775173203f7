/* Benchmarks: every format timed and checked, beside what the planner chose beforehand. */
#ifndef SPX_TUNE_BENCH_H
#define SPX_TUNE_BENCH_H

#include "format/formats.h"
#include "tune/counters.h"
#include "tune/features.h"
#include "tune/profile.h"

#include <sprax/tune.h>

typedef enum { SPX_TIMED, SPX_REFUSED, SPX_WRONG } spx_outcome;

/* One format on one matrix. What is not known is NaN. */
typedef struct {
    char format[SPX_FORMAT_NAME_ROOM];
    spx_outcome outcome;
    char note[SPX_NOTE_ROOM]; /* why it was refused, or where it was wrong */
    double seconds, deviation, conversion_seconds;
    double bytes; /* that one product moves: the matrix, x and y */
    double indices[SPX_INDEX_COUNT];
    double predicted, work[SPX_TERM_COUNT]; /* where the planner took it for a candidate */
} spx_timing;

/* One matrix under one set of conditions. */
typedef struct {
    char *name;
    char *failure; /* NULL, or why there is nothing else */
    spx_features features;
    int threads;
    const char *isa;
    bool cold;
    double bandwidth;       /* of memory, in bytes a second */
    double affinity_margin; /* the x of x%-affinity */
    char chosen[SPX_FORMAT_NAME_ROOM];
    double planning_seconds;
    int count;
    spx_timing *timings;
} spx_bench_run;

typedef struct {
    int threads;
    double bytes_a_second;
} spx_bandwidth;

struct sprax_bench {
    int64_t count;
    spx_bench_run *runs;
    spx_bandwidth bandwidth[16]; /* the latest measurements, placed by their thread counts */
};

/* `options` are resolved, and their scope is open. */
sprax_status spx_bench_add(sprax_bench *bench, const char *name, const sprax_csr *a,
                           const sprax_options *options);

/* NULL where the format was not timed, or none was. */
const spx_timing *spx_run_timing(const spx_bench_run *run, const char *format);
const spx_timing *spx_run_fastest(const spx_bench_run *run);

/* Sandhu's x%-affinity: the format that beats every other by the run's margin, and by more than
 * the two standard deviations together. NULL where none does. */
const spx_timing *spx_run_affinity(const spx_bench_run *run);

/* Two operations for each entry, or eight for a complex one. */
double spx_gflops(const spx_bench_run *run, double seconds);

/* A timing's numbers, for tables. Returns the name, or NULL past the last. */
const char *spx_timing_at(const spx_bench_run *run, const spx_timing *timing, int index,
                          double *value);
const char *spx_outcome_name(spx_outcome outcome);

void spx_bench_render_json(const sprax_bench *bench, spx_text *json);

#endif
