#include "support/generated.h"
#include "support/support.h"
#include "tune/partition/cost.h"

static spx_rank_work work_of(const char *spec, spx_form form)
{
    sprax_csr a = generated(spec);
    const spx_piece piece = spx_piece_of(&a);
    spx_rank_work work = {0};
    spx_count_piece(&piece, form, spx_piece_bytes(&piece, form), &work);
    spx_csr_free(&a);
    return work;
}

/* Table 5 of the paper, for 10 lines and 55 entries. */
TEST(the_counts_are_mehrez_s)
{
    const double expected[SPX_FORMS][4] = {[SPX_FORM_CSR] = {360, 205, 240, 110},
                                           [SPX_FORM_ELL] = {350, 205, 230, 110},
                                           [SPX_FORM_COO] = {330, 220, 330, 110},
                                           [SPX_FORM_CSC] = {360, 195, 295, 110},
                                           [SPX_FORM_COO_COLUMNS] = {330, 220, 330, 110}};
    for (spx_form form = SPX_FORM_CSR; form < SPX_FORMS; form++) {
        const spx_rank_work work = work_of("triangular:10", form);
        for (int kind = 0; kind < 4; kind++) assert_near(work.of[kind], expected[form][kind], 0);
        assert_near(work.of[SPX_RANK_PADDING], form == SPX_FORM_ELL ? 45 : 0, 0);
    }
}

static double predicted(const char *spec, spx_form form)
{
    const spx_rank_work work = work_of(spec, form);
    return spx_rank_seconds(&spx_built_in_rates, &work, 0, SPX_RANK_TERM_COUNT);
}

TEST(padding_and_locality_cost_time)
{
    assert_true(predicted("matrow:500", SPX_FORM_ELL) > 20 * predicted("matrow:500", SPX_FORM_CSR));
    assert_true(predicted("random:4000:4000000:10", SPX_FORM_COO) >
                1.1 * predicted("random:4000:400:10", SPX_FORM_COO));
}

TEST(a_fit_recovers_rates_past_spoilt_timings)
{
    enum { TIMINGS = 400 };
    static spx_rank_timing seen[TIMINGS];
    static const spx_rates prior = {.rank = {
#define RANK_TERM(id, name, scale, rate) 1e-9 * (scale),
#include "tune/partition/terms.def"
#undef RANK_TERM
                                    }};
    spx_rates truth = prior, fitted = prior;
    uint64_t seed = 3;
    for (int term = 0; term < SPX_RANK_TERM_COUNT; term++) truth.rank[term] *= 1 + term % 3;
    for (int i = 0; i < TIMINGS; i++) {
        spx_rank_timing *t = &seen[i];
        *t = (spx_rank_timing){i, 0, SPX_FIRST_EXCHANGE_TERM, .seconds = 0};
        for (int term = 0; term < SPX_RANK_TERM_COUNT; term++)
            if (random_uniform(&seed) > 0.6)
                t->work.of[term] = 1e-3 * (1.1 + random_uniform(&seed)) / truth.rank[term];
        t->work.of[SPX_RANK_CALLS] += 1;
        t->seconds = spx_rank_seconds(&truth, &t->work, t->first, t->end) * (i % 25 ? 1 : 5);
    }
    assert_ok(spx_rank_rates_fit(seen, TIMINGS, 4, 0, &fitted));
    for (int i = 4; i < TIMINGS; i += 4) {
        const double exact = spx_rank_seconds(&truth, &seen[i].work, 0, seen[i].end);
        assert_near(spx_rank_seconds(&fitted, &seen[i].work, 0, seen[i].end), exact, 0.1 * exact);
    }
    const double untimed = prior.rank[SPX_RANK_MESSAGES];
    assert_near(fitted.rank[SPX_RANK_MESSAGES], untimed, 1e-6 * untimed);
}

RUN_TESTS(cmocka_unit_test(the_counts_are_mehrez_s),
          cmocka_unit_test(padding_and_locality_cost_time),
          cmocka_unit_test(a_fit_recovers_rates_past_spoilt_timings))
