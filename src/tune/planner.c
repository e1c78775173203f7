#include "base/clock.h"
#include "base/memory.h"
#include "base/options.h"
#include "base/scope.h"
#include "base/status.h"
#include "format/ordering.h"
#include "tune/features.h"
#include "tune/plan.h"
#include "tune/saved_plan.h"

#include <math.h>
#include <string.h>

/* Surveying an entry takes as long as multiplying some 50, so a sample of one entry in 2000
 * multiplied costs 2.5% of the products. No conversion is repaid in fewer than FEWEST_PRODUCTS. */
enum { SAMPLED_ONE_IN = 2000, LEAST_SAMPLE = 2048, MOST_SAMPLE = 65536, FEWEST_PRODUCTS = 4 };

/* Beside this many, a pass or two over the matrix costs nothing. */
enum { MANY_PRODUCTS = 1000 };

/* How many entries the expected products justify reading; 0 where they justify no survey. */
static int64_t sample_size(const sprax_csr *a, int64_t products)
{
    const double work = (double)products * (double)(spx_csr_entries(a) + a->rows);
    const double sample = fmin(work / SAMPLED_ONE_IN, MOST_SAMPLE);
    if (products < FEWEST_PRODUCTS || spx_csr_entries(a) == 0 || 2 * sample < LEAST_SAMPLE)
        return 0;
    return spx_max((int64_t)sample, LEAST_SAMPLE);
}

const spx_candidate *spx_plan_candidate(const spx_plan *plan, const char *format)
{
    for (int k = 0; k < plan->count; k++)
        if (strcmp(plan->candidate[k].format, format) == 0) return &plan->candidate[k];
    return NULL;
}

double spx_plan_cost(const spx_plan *plan, const spx_candidate *candidate)
{
    return candidate->conversion_seconds + (double)plan->expected_products * candidate->seconds;
}

/* Lists, prices and sorts the candidates. A solver that stays in the new order permutes nothing. */
static sprax_status rank_at(const spx_rates *rates, const sprax_csr *a, int64_t sample,
                            bool stays_reordered, spx_plan *plan)
{
    spx_candidate *list = plan->candidate = spx_alloc(SPX_MOST_CANDIDATES, sizeof *list);
    if (!list) return SPRAX_ERROR_MEMORY;
    plan->count = spx_list_candidates(a, &plan->pattern, sample,
                                      plan->expected_products >= MANY_PRODUCTS, list);
    for (int k = 0; k < plan->count; k++) {
        spx_candidate c = list[k];
        if (stays_reordered)
            c.work[SPX_TERM_PERMUTED] = c.work[SPX_TERM_PERMUTED_PAST_L2] =
                c.work[SPX_TERM_PERMUTED_SHARED] = 0;
        c.seconds = spx_predict_product(rates, c.family, c.work);
        c.conversion_seconds = spx_predict_conversion(rates, c.family, c.work);
        int place = k;
        for (; place > 0 && spx_plan_cost(plan, &c) < spx_plan_cost(plan, &list[place - 1]);
             place--)
            list[place] = list[place - 1];
        list[place] = c;
    }
    return SPRAX_OK;
}

static sprax_status rank(const sprax_csr *a, int64_t sample, bool stays_reordered,
                         const sprax_options *options, spx_plan *plan)
{
    spx_rates rates;
    spx_profile_load(options, &rates, plan->profile);
    return rank_at(&rates, a, sample, stays_reordered, plan);
}

static bool needs_regular_rows(spx_family family)
{
    return family == SPX_FAMILY_DICTIONARY || family == SPX_FAMILY_DIAGONALS ||
           family == SPX_FAMILY_DIAGONALS_TRIANGLE || family == SPX_FAMILY_DIA;
}

sprax_status spx_plan_predict(const sprax_csr *a, const spx_plan_request *request,
                              const spx_rates *rates, bool irregular, spx_candidate *choice)
{
    *choice = (spx_candidate){"csr", SPX_FAMILY_CSR, .seconds = 0};
    if (spx_csr_entries(a) == 0) return SPRAX_OK;
    const int64_t wanted = sample_size(a, request->expected_products);
    const int64_t sample = spx_max(wanted, LEAST_SAMPLE);
    spx_plan plan = {.expected_products = request->expected_products,
                     .pattern = spx_survey_pattern(a, !request->keep_order, sample)};
    SPX_TRY(rank_at(rates, a, sample, false, &plan));
    const spx_candidate *c = plan.candidate;
    while (irregular && needs_regular_rows(c->family)) c++;
    *choice = wanted > 0 && !spx_type_is_long(a->type) ? *c : *spx_plan_candidate(&plan, "csr");
    spx_free(plan.candidate);
    return SPRAX_OK;
}

sprax_status spx_candidate_convert(const sprax_csr *a, spx_plan *plan, spx_candidate *candidate,
                                   spx_storage **storage)
{
    *storage = NULL;
    if (candidate->family == SPX_FAMILY_CSR) return spx_storage_create(a, "csr", storage);
    /* Reordering goes through a permuted copy. */
    const double copy = candidate->reordered ? spx_plan_candidate(plan, "csr")->bytes : 0;
    candidate->refused = candidate->refused || !spx_memory_fits(candidate->bytes + copy);
    if (candidate->refused) return SPRAX_OK;
    const sprax_status status = spx_storage_create(a, candidate->format, storage);
    /* Converting is a gain, not a need. */
    candidate->refused = status == SPRAX_ERROR_MEMORY;
    if (candidate->refused) return SPRAX_OK;
    if (status != SPRAX_ERROR_UNSUPPORTED) return status;
    /* Whatever a refusal costs, it is paid once for each cause. */
    for (spx_candidate *c = plan->candidate; c < plan->candidate + plan->count; c++)
        c->refused |= c->family == candidate->family ||
                      (spx_family_mirrors(c->family) && spx_family_mirrors(candidate->family) &&
                       candidate->family != SPX_FAMILY_DIAGONALS_TRIANGLE);
    return SPRAX_OK;
}

static sprax_status choose_by_model(const sprax_csr *a, const spx_plan_request *request,
                                    spx_plan *plan, spx_storage **storage)
{
    const double start = spx_seconds();
    const int64_t sample = sample_size(a, request->expected_products);
    if (sample == 0 || spx_type_is_long(a->type)) {
        plan->decider = spx_type_is_long(a->type) ? SPX_BY_TYPE : SPX_BY_SMALLNESS;
        return spx_storage_create(a, "csr", storage);
    }
    plan->decider = SPX_BY_MODEL;
    plan->pattern = spx_survey_pattern(a, !request->keep_order, sample);
    SPX_TRY(rank(a, sample, false, request->options, plan));

    /* CSR, which refuses nothing, ends the search at the latest. */
    spx_candidate *leader = plan->candidate;
    for (;; leader++) {
        SPX_TRY(spx_candidate_convert(a, plan, leader, storage));
        if (*storage) break;
    }
    if (request->trial_seconds == 0) return SPRAX_OK;
    return spx_run_trials(a, request->trial_seconds - (spx_seconds() - start), plan, leader,
                          storage);
}

static sprax_status choose_by_rules(const sprax_csr *a, spx_plan *plan, spx_storage **storage)
{
    spx_features features;
    plan->decider = SPX_BY_RULES;
    SPX_TRY(spx_features_find(a, 0, &features));
    const sprax_status status = spx_storage_create(a, spx_sandhu_choice(&features), storage);
    return status == SPRAX_ERROR_UNSUPPORTED ? spx_storage_create(a, "csr", storage) : status;
}

/* A plan that cannot be followed leaves a note and no storage. */
static sprax_status follow_file(const sprax_csr *a, const char *path, spx_plan *plan,
                                spx_storage **storage)
{
    plan->decider = SPX_BY_FILE;
    sprax_status status = spx_saved_plan_read(a, path, plan->format);
    if (status == SPRAX_OK) status = spx_storage_create(a, plan->format, storage);
    if (status != SPRAX_ERROR_INPUT && status != SPRAX_ERROR_UNSUPPORTED) return status;
    spx_format(plan->note, sizeof plan->note, "%s", sprax_last_error());
    return SPRAX_OK;
}

bool spx_plan_is_prescribed(const sprax_options *options)
{
    return spx_option_text(options, SPX_OPTION_PLAN)[0] ||
           !spx_option_is(options, SPX_OPTION_SELECTOR, "model");
}

static sprax_status choose(const sprax_csr *a, const spx_plan_request *request, spx_plan *plan,
                           spx_storage **storage)
{
    const char *saved = spx_option_text(request->options, SPX_OPTION_PLAN);
    if (request->pinned) {
        plan->decider = SPX_BY_PIN;
        return spx_storage_create(a, request->pinned, storage);
    }
    if (saved[0]) SPX_TRY(follow_file(a, saved, plan, storage));
    if (*storage) return SPRAX_OK;
    if (spx_option_is(request->options, SPX_OPTION_SELECTOR, "sandhu"))
        return choose_by_rules(a, plan, storage);
    return choose_by_model(a, request, plan, storage);
}

sprax_status spx_plan_create(const sprax_csr *a, const spx_plan_request *request, spx_plan **plan,
                             spx_storage **storage)
{
    if (storage) *storage = NULL;
    *plan = spx_alloc_zeroed(1, sizeof **plan);
    if (!*plan) return SPRAX_ERROR_MEMORY;
    (*plan)->expected_products = request->expected_products;

    spx_storage *made = NULL;
    const sprax_status status = choose(a, request, *plan, &made);
    if (status == SPRAX_OK)
        spx_format((*plan)->format, sizeof(*plan)->format, "%s", spx_storage_format(made));
    else
        spx_plan_destroy(plan);
    if (status == SPRAX_OK && storage)
        *storage = made;
    else
        spx_storage_destroy(&made);
    return status;
}

void spx_plan_destroy(spx_plan **plan)
{
    if (*plan) spx_free((*plan)->candidate);
    spx_free(*plan);
    *plan = NULL;
}

sprax_status spx_plan_order(const sprax_csr *a, int64_t expected_products,
                            const sprax_options *options, int32_t **order)
{
    const int64_t sample = sample_size(a, expected_products);
    *order = NULL;
    if (sample == 0 || a->rows != a->cols || spx_type_is_long(a->type) ||
        spx_plan_is_prescribed(options))
        return SPRAX_OK;
    spx_plan plan = {.expected_products = expected_products,
                     .pattern = spx_survey_pattern(a, true, sample)};
    if (plan.pattern.reordered_band == 0) return SPRAX_OK;

    SPX_TRY(rank(a, sample, true, options, &plan));
    const bool repays = plan.candidate[0].reordered;
    spx_free(plan.candidate);
    return repays ? spx_order_rcm(a, 0, order) : SPRAX_OK;
}
