/* The rates are a non-negative least-squares fit of relative errors, reweighted as the planner's
 * are (tune/training.c). Mehrez's four counts are nearly proportional, so the prior splits their
 * cost. */
#include "base/memory.h"
#include "base/status.h"
#include "tune/fit.h"
#include "tune/partition/cost.h"
#include "tune/training.h"

enum { ROUNDS = 6, N = SPX_RANK_TERM_COUNT };
static const double PRIOR_WEIGHT = 0.1;

static const double SCALES[] = {
#define RANK_TERM(id, name, scale, rate) 1e-9 * (scale),
#include "tune/partition/terms.def"
#undef RANK_TERM
};

static void add_equation(const spx_rank_timing *t, const spx_rates *rates, bool is_first, double *a,
                         double *b)
{
    const double predicted = spx_rank_seconds(rates, &t->work, t->first, t->end);
    const double weight = spx_timing_weight(t->seconds, is_first ? t->seconds : predicted);
    for (int j = t->first; j < t->end; j++) a[j] = weight * t->work.of[j] * SCALES[j];
    *b = weight * t->seconds;
}

sprax_status spx_rank_rates_fit(const spx_rank_timing *seen, int64_t count, int folds, int fold,
                                spx_rates *rates)
{
    double *a = spx_alloc_zeroed(count + N, (N + 1) * sizeof *a), x[N];
    if (!a) return SPRAX_ERROR_MEMORY;
    double *b = a + (count + N) * N;
    for (int j = 0; j < N; j++) {
        a[(count + j) * N + j] = PRIOR_WEIGHT;
        b[count + j] = PRIOR_WEIGHT * rates->rank[j] / SCALES[j];
    }
    sprax_status status = SPRAX_OK;
    for (int round = 0; round < ROUNDS && status == SPRAX_OK; round++) {
        for (int64_t i = 0; i < count; i++)
            if (seen[i].matrix % folds != fold)
                add_equation(&seen[i], rates, round == 0, a + i * N, b + i);
        status = spx_fit_nonnegative(count + N, N, a, b, x);
        for (int j = 0; j < N && status == SPRAX_OK; j++) rates->rank[j] = x[j] * SCALES[j];
    }
    spx_free(a);
    return status;
}
