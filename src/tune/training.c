/* Each family's rates are a non-negative least-squares fit of relative errors, repeated with new
 * weights (iteratively reweighted least squares with Cauchy's loss), since a timing can be spoilt.
 *
 * A choice depends only on ratios between the formats of one matrix, and on the fast ones. So an
 * error that all of a matrix's formats share is partly forgiven, and slow formats count less. */
#include "tune/training.h"

#include "base/memory.h"
#include "base/scope.h"
#include "tune/fit.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 6 };
static const double OUTLIER = 0.25;     /* the log error at which a timing's weight halves */
static const double FORGIVEN = 0.6;     /* the share of a common error */
static const double PRIOR_WEIGHT = 0.1; /* the timing error that weighs as a rate one scale off */

static const double SCALES[] = {
#define TERM(id, name, scale) 1e-9 * (scale),
#include "tune/terms.def"
#undef TERM
};

typedef struct {
    const spx_observation *seen;
    int64_t count;
    const spx_rates *prior;
    spx_rates *rates;
    double *target, *weight; /* for each observation */
    double *a, *b;           /* the system of one fit */
} training;

static int64_t run_end(const spx_observation *seen, int64_t count, int64_t begin)
{
    int64_t end = begin + 1;
    while (end < count && seen[end].run == seen[begin].run) end++;
    return end;
}

static double fastest(const spx_observation *seen, int64_t begin, int64_t end)
{
    double best = INFINITY;
    for (int64_t i = begin; i < end; i++) best = fmin(best, seen[i].seconds);
    return best;
}

static double predict(const spx_rates *rates, const spx_observation *o)
{
    return spx_predict_product(rates, o->family, o->work);
}

/* Bounded, so that a prediction of 0 does no harm. */
static double log_error(double measured, double predicted)
{
    return fmax(-3, fmin(3, log(measured / predicted)));
}

/* Dividing by the mean of the two treats errors in both directions alike. */
double spx_timing_weight(double measured, double predicted)
{
    const double error = log_error(measured, predicted);
    return exp(error / 2) / (measured * hypot(1, error / OUTLIER));
}

static void set_target(const training *t, int64_t i, double target, double predicted, double weight)
{
    t->target[i] = target;
    t->weight[i] = weight * spx_timing_weight(target, predicted);
}

static void weigh_products(const training *t, bool is_first)
{
    for (int64_t begin = 0, end; begin < t->count; begin = end) {
        end = run_end(t->seen, t->count, begin);
        const double best = fastest(t->seen, begin, end);
        double common = 0, total = 0;
        for (int64_t i = begin; i < end && !is_first; i++) {
            const double closeness = best / t->seen[i].seconds;
            common += closeness * log_error(t->seen[i].seconds, predict(t->rates, &t->seen[i]));
            total += closeness;
        }
        for (int64_t i = begin; i < end; i++) {
            const spx_observation *o = &t->seen[i];
            const double target =
                is_first ? o->seconds : o->seconds / exp(FORGIVEN * common / total);
            const double predicted = is_first ? target : predict(t->rates, o);
            set_target(t, i, target, predicted, best / fmax(best, fmin(target, predicted)));
        }
    }
}

static void weigh_conversions(const training *t, bool is_first)
{
    for (int64_t i = 0; i < t->count; i++) {
        const spx_observation *o = &t->seen[i];
        const double predicted = spx_predict_conversion(t->rates, o->family, o->work);
        set_target(t, i, o->conversion_seconds, is_first ? o->conversion_seconds : predicted, 1);
    }
}

/* Fits terms [first, first + n) of one family, in units of their scales. A last row for each term
 * holds its rate near the prior's: otherwise a term that is tiny in every timing would be fitted to
 * their noise, and then misjudge a matrix in which it is large. */
static sprax_status fit_family(const training *t, int family, int first, int n)
{
    const double *prior = t->prior->rate[family] + first, *scale = SCALES + first;
    double x[SPX_TERM_COUNT];
    int64_t rows = 0;
    for (int64_t i = 0; i < t->count; i++) {
        if (t->seen[i].family != family) continue;
        for (int j = 0; j < n; j++)
            t->a[rows * n + j] = t->weight[i] * t->seen[i].work[first + j] * scale[j];
        t->b[rows++] = t->weight[i] * t->target[i];
    }
    if (rows == 0) return SPRAX_OK;
    memset(t->a + rows * n, 0, (size_t)(n * n) * sizeof *t->a);
    for (int j = 0; j < n; j++) {
        t->a[(rows + j) * n + j] = PRIOR_WEIGHT;
        t->b[rows + j] = PRIOR_WEIGHT * prior[j] / scale[j];
    }
    const sprax_status status = spx_fit_nonnegative(rows + n, n, t->a, t->b, x);
    for (int j = 0; j < n; j++) t->rates->rate[family][first + j] = x[j] * scale[j];
    return status == SPRAX_OK ? spx_poll_interrupt() : status;
}

static sprax_status fit_terms(const training *t, int first, int end)
{
    sprax_status status = SPRAX_OK;
    for (int family = 0; family < SPX_FAMILY_COUNT && status == SPRAX_OK; family++)
        status = fit_family(t, family, first, end - first);
    return status;
}

sprax_status spx_model_fit(const spx_observation *seen, int64_t count, const spx_rates *prior,
                           spx_rates *rates)
{
    const int64_t most_rows = count + SPX_TERM_COUNT;
    double *room = spx_alloc(most_rows, (SPX_TERM_COUNT + 3) * sizeof *room);
    if (!room) return SPRAX_ERROR_MEMORY;
    const training t = {seen,
                        count,
                        prior,
                        rates,
                        .target = room,
                        .weight = room + most_rows,
                        .b = room + 2 * most_rows,
                        .a = room + 3 * most_rows};
    *rates = *prior;
    sprax_status status = SPRAX_OK;
    for (int round = 0; round < ROUNDS && status == SPRAX_OK; round++) {
        weigh_products(&t, round == 0);
        status = fit_terms(&t, 0, SPX_FIRST_CONVERSION_TERM);
        weigh_conversions(&t, round == 0);
        if (status == SPRAX_OK) status = fit_terms(&t, SPX_FIRST_CONVERSION_TERM, SPX_TERM_COUNT);
    }
    spx_free(room);
    return status;
}

spx_score spx_model_score(const spx_observation *seen, int64_t count, const spx_rates *rates)
{
    spx_score score = {0};
    for (int64_t begin = 0, end; begin < count; begin = end) {
        end = run_end(seen, count, begin);
        int64_t chosen = begin;
        for (int64_t i = begin; i < end; i++)
            if (predict(rates, &seen[i]) < predict(rates, &seen[chosen])) chosen = i;
        spx_score_add(&score, seen[chosen].seconds, fastest(seen, begin, end));
    }
    return score;
}

double spx_model_error(const spx_observation *seen, int64_t count, const spx_rates *rates)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += fabs(log_error(seen[i].seconds, predict(rates, &seen[i])));
    return exp(sum / (double)count);
}
