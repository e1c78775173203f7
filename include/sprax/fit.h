/* Template-based models of running time: a sum of terms such as m, n and m*n*k, each with a
 * coefficient that is fitted to timed runs by non-negative least squares. */
#ifndef SPRAX_FIT_H
#define SPRAX_FIT_H

#include <sprax/core.h>

/* One thread at a time may use it. */
typedef struct sprax_fit sprax_fit;

/* Whether a fit minimises the squares of the errors in seconds, or as shares of each run's time. */
typedef enum { SPRAX_ABSOLUTE_ERROR, SPRAX_RELATIVE_ERROR } sprax_fit_measure;

/* Terms are separated by commas. Each is a formula in numbers, variables, + - * / ^, brackets, and
 * log, log2, sqrt, ceil and floor. There may be 64 terms and 64 variables. */
SPRAX_API sprax_status sprax_fit_create(const char *terms, sprax_fit_measure measure,
                                        sprax_fit **fit);
SPRAX_API void sprax_fit_destroy(sprax_fit **fit);

/* NULL past the last. Variables come in order of first use, and `values` below follow that order.
 */
SPRAX_API const char *sprax_fit_term(const sprax_fit *fit, int index);
SPRAX_API const char *sprax_fit_variable(const sprax_fit *fit, int index);

/* Adds a run and refits, at a cost that does not grow with the runs. A failure adds nothing. */
SPRAX_API sprax_status sprax_fit_add(sprax_fit *fit, const double *values, double seconds);

/* Adds the runs of a CSV file, or of standard input for "-". Its header names the variables, and
 * its last column is the time. A failure adds nothing. */
SPRAX_API sprax_status sprax_fit_read(sprax_fit *fit, const char *path);

typedef struct {
    double value;
    double error;    /* one standard deviation; NaN until there are more runs than terms in use */
    bool determined; /* otherwise other coefficients fit the runs as well, and give another value */
} sprax_estimate;

SPRAX_API sprax_status sprax_fit_coefficient(const sprax_fit *fit, int term,
                                             sprax_estimate *coefficient);
SPRAX_API sprax_status sprax_fit_predict(const sprax_fit *fit, const double *values,
                                         sprax_estimate *seconds);

/* Coefficients and errors; with `history`, each run beside its prediction from the runs before it;
 * and the prediction at a `point` such as "m=100,n=200", unless that is NULL. */
SPRAX_API sprax_status sprax_fit_report(const sprax_fit *fit, const char *point, bool history,
                                        sprax_rendering how, char **text);

#endif
