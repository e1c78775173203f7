/* Saved plans, benchmarks of the storage formats, and calibration of the planner's model. */
#ifndef SPRAX_TUNE_H
#define SPRAX_TUNE_H

#include <sprax/matrix.h>

/* Writes the format in use, and what identifies the matrix's pattern, as JSON. */
SPRAX_API sprax_status sprax_matrix_save_plan(const sprax_matrix *a, const char *path);

/* Converts to a saved plan's format and pins it. A damaged plan, or one for another pattern, is
 * refused and the matrix stays as it was. The `plan` option passes over such a plan instead. */
SPRAX_API sprax_status sprax_matrix_load_plan(sprax_matrix *a, const char *path);

/* Timings of products, gathered matrix by matrix. One thread at a time may use it. */
typedef struct sprax_bench sprax_bench;

SPRAX_API sprax_status sprax_bench_create(sprax_bench **bench);
SPRAX_API void sprax_bench_destroy(sprax_bench **bench);

/* Asks the planner for its choice, and then times and checks each format. It reads the options
 * threads, isa, profile and bench_*. */
SPRAX_API sprax_status sprax_bench_add(sprax_bench *bench, const char *name, const sprax_matrix *a,
                                       const sprax_options *options);

/* Records that a matrix could not be timed, and why. */
SPRAX_API sprax_status sprax_bench_add_failure(sprax_bench *bench, const char *name,
                                               const char *cause);

/* How many of the checked products were wrong. */
SPRAX_API int64_t sprax_bench_wrong_results(const sprax_bench *bench);

SPRAX_API sprax_status sprax_bench_report(const sprax_bench *bench, sprax_rendering how,
                                          char **text);

/* As JSON where the path ends in .json, and otherwise as CSV. */
SPRAX_API sprax_status sprax_bench_write(const sprax_bench *bench, const char *path);

typedef enum {
    SPRAX_CHART_FORMATS,     /* each format's speed on each matrix, with error bars */
    SPRAX_CHART_LOCALITY,    /* speed against the CSR locality index */
    SPRAX_CHART_WORKING_SET, /* speed against the bytes of CSR, x and y */
    SPRAX_CHART_THREADS      /* speed against threads */
} sprax_chart;

/* As SVG. */
SPRAX_API sprax_status sprax_bench_plot(const sprax_bench *bench, sprax_chart chart,
                                        const char *path);

/* Hears of each matrix before it is timed, with the share of the time that has gone. */
typedef void (*sprax_bench_progress)(void *data, double share, const char *name);

/* Times generated matrices of every kind and size for about this long. `progress` may be NULL. */
SPRAX_API sprax_status sprax_bench_add_gallery(sprax_bench *bench, double seconds,
                                               const sprax_options *options,
                                               sprax_bench_progress progress, void *data);

/* Fits the planner's model to `bench`, which may be NULL, and to files from sprax_bench_write. It
 * writes the profile where the `profile` option says, and reports how well the model fits. */
SPRAX_API sprax_status sprax_calibrate(const sprax_bench *bench, const char *const *files,
                                       int file_count, const sprax_options *options,
                                       sprax_rendering how, char **report);

/* Refuses now, before long timing, a place where the profile could not be written. */
SPRAX_API sprax_status sprax_calibrate_check(const sprax_options *options);

#endif
