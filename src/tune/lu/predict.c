/* Predictions, and their error band. */
#include "base/memory.h"
#include "base/status.h"
#include "tune/lu/model.h"

#include <math.h>

/* No run repeats more closely than this. */
static const double LEAST_SCATTER = 0.01;

/* Rounded from a fit to 56 runs on two Zen 3 cores, with OpenBLAS and Open MPI's shared memory. Two
 * ranks form no ring, so the update's epsilon is its alpha; and they hide the swaps' beta. */
const sprax_lu_model spx_lu_built_in = {
    .rates =
        {[SPX_LU_REFINED] = {{{1.8e-6, 6.4e-9, 1.2e-10, 1.2e-10},
                              {1e-6, 1.1e-8, 2.2e-9, 1.4e-8},
                              {3.7e-6, 2.6e-9, 2.6e-11, 2.4e-9, 5.5e-9},
                              {1.5e-6, 3.3e-9, 2.1e-11, 2.2e-10, 3.3e-9}}},
         [SPX_LU_PAPER] = {{{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}},
         [SPX_LU_GUIDE] = {{{NAN, NAN, NAN}}},
         [SPX_LU_LAWN43] = {{{NAN, NAN, NAN}}}},
    .cache_bytes = 64 << 20,
    .scatter = NAN,
    .path = "built-in"};

double spx_lu_seconds(const double *counts, const double *rates, double *known_sum)
{
    double sum = 0;
    bool known = true;
    for (int t = 0; t < SPX_LU_TERMS; t++) {
        if (!isnan(rates[t]))
            sum += counts[t] * rates[t];
        else if (t < SPX_LU_DELTA && counts[t] > 0)
            known = false;
    }
    if (known_sum) *known_sum += sum;
    return known ? sum : NAN;
}

/* How far leaving runs out moves the prediction. The jackknife would multiply this by the folds,
 * but that suits runs that repeat each other, and six that were chosen to differ do not. */
static double fold_variance(const sprax_lu_model *model, const spx_lu_table *counts, double seconds)
{
    double squares = 0;
    for (int k = 0; k < model->folds; k++) {
        double miss = -seconds;
        for (int s = 0; s < SPRAX_LU_STEPS; s++)
            miss += spx_lu_seconds(counts->of[s], model->fold[k].of[s], NULL);
        squares += miss * miss / model->folds;
    }
    return squares;
}

sprax_lu_prediction spx_lu_predict(const sprax_lu_model *model, spx_lu_kind kind,
                                   const sprax_lu_layout *layout)
{
    const spx_lu_table counts = spx_lu_count(model, kind, layout, 0, spx_lu_panels(layout));
    sprax_lu_prediction p = {.low = NAN, .high = NAN, .step = {NAN, NAN, NAN, NAN}};
    for (int s = 0; s < spx_lu_parts(kind); s++) {
        const double seconds = spx_lu_seconds(counts.of[s], model->rates[kind].of[s], &p.at_least);
        p.seconds += seconds;
        if (spx_lu_parts(kind) > 1) p.step[s] = seconds;
    }
    if (kind != SPX_LU_REFINED || isnan(model->scatter) || !(p.seconds > 0)) return p;
    const double deviation = hypot(sqrt(fold_variance(model, &counts, p.seconds)) / p.seconds,
                                   fmax(model->scatter, LEAST_SCATTER));
    p.low = p.seconds / (1 + 2 * deviation);
    p.high = p.seconds * (1 + 2 * deviation);
    return p;
}

sprax_status sprax_lu_predict(const sprax_lu_model *model, const sprax_lu_layout *layout,
                              const sprax_options *options, sprax_lu_prediction *prediction)
{
    if (!model || !prediction) return spx_fail_null(model ? "prediction" : "model");
    spx_lu_wish wish;
    SPX_TRY(spx_lu_layout_check(layout));
    SPX_TRY(spx_lu_wish_from(layout->order, options, &wish));
    *prediction = spx_lu_predict(model, wish.kind, layout);
    return SPRAX_OK;
}

void sprax_lu_model_destroy(sprax_lu_model **model)
{
    if (!model || !*model) return;
    spx_lu_timings_cut(&(*model)->runs, 0);
    spx_free(*model);
    *model = NULL;
}
