/* Fitting the cost model to timings. */
#ifndef SPX_TUNE_TRAINING_H
#define SPX_TUNE_TRAINING_H

#include "tune/model.h"

/* One timing of one format. */
typedef struct {
    int64_t run; /* the same for timings of one matrix under the same conditions, and adjacent */
    int family;
    double work[SPX_TERM_COUNT];
    double seconds, conversion_seconds;
} spx_observation;

/* The gallery's specification of the i-th matrix to time, with about this many entries. */
enum { SPX_SPEC_ROOM = 96 };
void spx_training_spec(int i, double entries, char *spec);

/* The weight of a timing's equation in a fit: it makes errors relative, and outliers light. */
double spx_timing_weight(double measured, double predicted);

/* The rates that best predict the timings. Where those say little, rates stay near `prior`. */
sprax_status spx_model_fit(const spx_observation *seen, int64_t count, const spx_rates *prior,
                           spx_rates *rates);

/* How the choices that `rates` makes among the timed formats fare. */
spx_score spx_model_score(const spx_observation *seen, int64_t count, const spx_rates *rates);

/* The typical factor between predicted and measured product times: a geometric mean. */
double spx_model_error(const spx_observation *seen, int64_t count, const spx_rates *rates);

#endif
