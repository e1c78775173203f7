#include "support/support.h"
#include "tune/fit.h"
#include "tune/training.h"

/* Jeannot's template for a matrix product, refitted as each run arrives. */
TEST(predicts_the_published_runs)
{
    static const double runs[4][4] = {{4601, 2417, 4563, 97.434},
                                      {2695, 2479, 2295, 29.123},
                                      {1962, 2432, 2456, 23.673},
                                      {4245, 1837, 4703, 70.978}};
    static const double published[] = {29.441, 22.442, 92.897};
    double a[4 * 7], b[4], x[7];
    for (int i = 0; i < 4; i++) {
        const double m = runs[i][0], n = runs[i][1], k = runs[i][2];
        const double terms[] = {m, n, k, m * n, m * k, n * k, m * n * k};
        for (int j = 0; j < 7; j++) a[i * 7 + j] = terms[j];
        b[i] = runs[i][3];
    }
    for (int known = 1; known < 4; known++) {
        assert_ok(spx_fit_nonnegative(known, 7, a, b, x));
        double prediction = 0;
        for (int j = 0; j < 7; j++) prediction += a[known * 7 + j] * x[j];
        assert_near(prediction, published[known - 1], 2e-3);
    }
}

enum { MOST_ROWS = 30, COLS = 8 };

/* At the minimum no free value has a gradient, and no bound one would gain by rising. */
TEST(meets_the_conditions_for_a_minimum)
{
    uint64_t seed = 1;
    for (int rows = 0; rows <= MOST_ROWS; rows++) {
        double a[MOST_ROWS][COLS] = {0}, b[MOST_ROWS] = {0}, x[COLS], gradient[COLS] = {0};
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < COLS - 2; j++) a[i][j] = random_uniform(&seed);
            a[i][COLS - 2] = a[i][0];
            b[i] = random_uniform(&seed);
        }
        assert_ok(spx_fit_nonnegative(rows, COLS, (const double *)a, b, x));
        for (int i = 0; i < rows; i++) {
            for (int j = 0; j < COLS; j++) b[i] -= a[i][j] * x[j];
            for (int j = 0; j < COLS; j++) gradient[j] += a[i][j] * b[i];
        }
        for (int j = 0; j < COLS; j++)
            assert_true(x[j] >= 0 && (x[j] > 0 ? fabs(gradient[j]) : gradient[j]) < 1e-10);
    }
}

enum { TIMINGS = 120 };

/* A machine on which SELL is slower than CSR for short rows. */
static void invent_timings(spx_observation *seen)
{
    uint64_t seed = 2;
    for (int i = 0; i < TIMINGS; i += 2) {
        const double rows = exp(9 + 2 * random_uniform(&seed)),
                     steps = rows * exp(2 + 2 * random_uniform(&seed));
        spx_observation o = {
            .run = i, .family = SPX_FAMILY_CSR, .conversion_seconds = 3e-9 * steps};
        o.work[SPX_TERM_STEPS] = o.work[SPX_TERM_CONVERT_ENTRIES] = steps;
        o.work[SPX_TERM_ROWS] = rows;
        o.work[SPX_TERM_MISSES_L3] = 1e-3;
        o.seconds = 0.8e-9 * steps + 0.5e-9 * rows;
        seen[i] = o;
        o.family = SPX_FAMILY_SELL;
        o.seconds = 0.4e-9 * steps + 3e-9 * rows;
        seen[i + 1] = o;
    }
}

TEST(training_learns_another_machine_despite_a_spoilt_timing)
{
    const spx_rates *prior = &spx_built_in_rates;
    spx_observation seen[TIMINGS];
    spx_rates rates;
    invent_timings(seen);
    const double true_seconds = seen[7].seconds;
    seen[7].seconds *= 20;
    assert_ok(spx_model_fit(seen, TIMINGS, prior, &rates));
    seen[7].seconds = true_seconds;

    assert_true(spx_model_error(seen, TIMINGS, &rates) < 1.05);
    assert_true(spx_model_score(seen, TIMINGS, &rates).worst < 1.05);
    assert_true(spx_model_score(seen, TIMINGS, prior).worst > 1.3);
    assert_near(spx_predict_conversion(&rates, SPX_FAMILY_SELL, seen[1].work) /
                    seen[1].conversion_seconds,
                1, 0.01);
    /* What the timings barely show, or do not show at all, stays as it was. */
    assert_near(rates.rate[SPX_FAMILY_CSR][SPX_TERM_MISSES_L3],
                prior->rate[SPX_FAMILY_CSR][SPX_TERM_MISSES_L3], 1e-11);
    assert_near(rates.rate[SPX_FAMILY_TILES][SPX_TERM_STEPS],
                prior->rate[SPX_FAMILY_TILES][SPX_TERM_STEPS], 1e-15);
}

RUN_TESTS(cmocka_unit_test(predicts_the_published_runs),
          cmocka_unit_test(meets_the_conditions_for_a_minimum),
          cmocka_unit_test(training_learns_another_machine_despite_a_spoilt_timing))
