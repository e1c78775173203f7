/* A model of the time of ScaLAPACK's LU factorisation, which chooses its block size and grid.
 * Times are those of real double precision. Only the calls with a communicator need ScaLAPACK. */
#ifndef SPRAX_LU_H
#define SPRAX_LU_H

#include <sprax/ranks.h>

/* Consecutive ranks, and so those of one node, take consecutive columns or rows of the grid. */
typedef enum { SPRAX_COLUMN_WISE, SPRAX_ROW_WISE } sprax_placement;

/* A square matrix in square blocks, dealt out in turn over a grid of p x q ranks. */
typedef struct {
    int64_t order;
    int block, p, q;
    int per_node; /* the ranks of a node, whose messages to each other count as free; at least 1 */
    sprax_placement placement;
} sprax_lu_layout;

/* Timed factorisations. One thread at a time may use them. */
typedef struct sprax_lu_timings sprax_lu_timings;

SPRAX_API sprax_status sprax_lu_timings_create(sprax_lu_timings **timings);
SPRAX_API void sprax_lu_timings_destroy(sprax_lu_timings **timings);

/* Collective. Factorises a random matrix, and times each step of each panel or else the whole. */
SPRAX_API sprax_status sprax_lu_time(const sprax_comm *comm, const sprax_lu_layout *layout,
                                     bool by_step, const sprax_options *options,
                                     sprax_lu_timings *timings);

/* The runs whose steps tell the most on that many ranks, the largest of this order; 0 stands for
 * 3000, or more on more than two ranks. */
enum { SPRAX_LU_CALIBRATION_RUNS = 6 };
SPRAX_API sprax_status sprax_lu_plan_calibration(int ranks, int64_t order,
                                                 const sprax_options *options,
                                                 sprax_lu_layout *runs);

/* CSV with the columns n, nb, p, q and the steps' seconds: panel, swap, row and update. With a
 * column k, a line is one panel's. A failure adds nothing. */
SPRAX_API sprax_status sprax_lu_timings_read(sprax_lu_timings *timings, const char *path);
SPRAX_API sprax_status sprax_lu_timings_write(const sprax_lu_timings *timings, const char *path);

/* The parameters of four models: see the option lu_model. Threads may share one. */
typedef struct sprax_lu_model sprax_lu_model;

SPRAX_API sprax_status sprax_lu_model_fit(const sprax_lu_timings *timings, sprax_lu_model **model);

/* From and to the profile that the option lu_profile names. A NULL model only checks that the
 * profile could be written. Where there is no default profile, a built-in model stands in. */
SPRAX_API sprax_status sprax_lu_model_load(const sprax_options *options, sprax_lu_model **model);
SPRAX_API sprax_status sprax_lu_model_save(sprax_lu_model *model, const sprax_options *options);
SPRAX_API void sprax_lu_model_destroy(sprax_lu_model **model);

enum { SPRAX_LU_STEPS = 4 };

/* NaN where it needs a parameter that the runs did not determine. */
typedef struct {
    double seconds;
    double low, high;            /* the error band: of the refined model alone */
    double at_least;             /* the sum of the terms that are known */
    double step[SPRAX_LU_STEPS]; /* panel, swap, row of U, update: not of the baselines */
} sprax_lu_prediction;

SPRAX_API sprax_status sprax_lu_predict(const sprax_lu_model *model, const sprax_lu_layout *layout,
                                        const sprax_options *options,
                                        sprax_lu_prediction *prediction);

/* The fastest layout on at most that many ranks that agrees with lu_block, lu_grid and
 * lu_placement, and its time unless `seconds` is NULL. With 0 ranks, as many as the model's runs
 * had. Where the model lacks the parameters to rank every grid, the built-in one chooses. */
SPRAX_API sprax_status sprax_lu_choose(const sprax_lu_model *model, int64_t order, int ranks,
                                       const sprax_options *options, sprax_lu_layout *best,
                                       double *seconds);

/* What a report or a plot is about. Each part may be left out. */
typedef struct {
    bool parameters;
    int64_t order; /* predicts for this order, on the best layout whose time is known */
    int ranks;
    bool alternatives;                /* also lists the leading grids */
    const sprax_lu_timings *measured; /* compares all four models with these */
} sprax_lu_question;

SPRAX_API sprax_status sprax_lu_report(const sprax_lu_model *model,
                                       const sprax_lu_question *question,
                                       const sprax_options *options, sprax_rendering how,
                                       char **text);

/* As SVG. With `alternatives`, time against block size on the leading grids; otherwise predicted
 * against measured time. Without `measured`, the measurements are the model's own runs. */
SPRAX_API sprax_status sprax_lu_plot(const sprax_lu_model *model, const sprax_lu_question *question,
                                     const sprax_options *options, const char *path);

#endif
