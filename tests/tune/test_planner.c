#include "base/memory.h"
#include "base/scope.h"
#include "io/files.h"
#include "support/zoo.h"
#include "tune/matrices.h"
#include "tune/plan.h"

static void assert_multiplies(const sprax_matrix *a)
{
    sprax_vector *x = random_vector(a->type, sprax_matrix_cols(a), 1, 1);
    sprax_vector *y = random_vector(a->type, sprax_matrix_rows(a), 1, 2);
    assert_ok(sprax_matrix_multiply(a, x, y));
    assert_product(a, SPRAX_NO_TRANSPOSE, x, y);
    sprax_vector_destroy(&x);
    sprax_vector_destroy(&y);
}

/* Tunes, checks a product and the explanation, and destroys the matrix. */
static void assert_plan(sprax_matrix *a, int64_t products, const char *format_start,
                        const char *words)
{
    char *text = NULL;
    assert_ok(sprax_matrix_tune(a, products, 0));
    assert_ok(sprax_matrix_explain(a, SPRAX_AS_TEXT, &text));
    if (strncmp(sprax_matrix_format(a), format_start, strlen(format_start)) != 0 ||
        !strstr(text, words))
        fail_msg("expected %s and \"%s\" in\n%s", format_start, words, text);
    assert_multiplies(a);
    sprax_text_destroy(&text);
    sprax_matrix_destroy(&a);
}

TEST(clear_cases_get_their_formats)
{
    assert_plan(generated("poisson9:200", ""), 100000, "dictionary", "repeat");
    assert_plan(generated("poisson9:200", ""), 200, "dictionary", "repeat");
    assert_plan(generated("diffusion7:24", ""), 100000, "dia", "same diagonals");
    assert_plan(generated("mesh:600:6", ""), 100000, "blocks", "6 x 6 blocks");
    assert_plan(generated("random:2000", ""), 100000, "sell", "times as fast as CSR");
    assert_plan(generated("banded:2000", "selector=sandhu"), 100, "dia", "rules chose it");
}

TEST(little_work_stays_csr)
{
    assert_plan(generated("poisson9:200", ""), 3, "csr", "little work");
    assert_plan(generated("poisson5:10", ""), 200, "csr", "little work");
    assert_plan(generated("poisson5:30", "precision=extended"), 100000, "csr", "extended");
}

TEST(every_shape_and_type_is_planned_and_tried)
{
    sprax_options *options = options_of("threads=3 profile=built-in");
    for (int k = 0; k < zoo_size; k++) {
        sprax_csr csr = zoo_matrix(&zoo[k], all_types[k % COUNT(all_types)]);
        sprax_matrix *a = NULL;
        assert_ok(spx_matrix_adopt(&csr, options, &a));
        assert_ok(sprax_matrix_tune(a, INT64_MAX, k % 2 ? 0.005 : 0));
        const spx_plan *plan = a->multiplier[SPRAX_NO_TRANSPOSE].plan;
        for (int c = 0; c < plan->count; c++)
            for (int term = 0; term < SPX_TERM_COUNT; term++)
                assert_true(isfinite(plan->candidate[c].work[term]) &&
                            plan->candidate[c].work[term] >= 0);
        assert_multiplies(a);
        sprax_matrix_destroy(&a);
    }
    sprax_options_destroy(&options);
}

static bool is_reordered(const char *spec, int64_t products)
{
    sprax_matrix *a = generated(spec, "");
    int32_t *order = NULL;
    const spx_scope outer = spx_scope_enter(a->options);
    assert_ok(spx_plan_order(spx_matrix_csr(a), products, a->options, &order));
    spx_scope_leave(outer);
    const bool reordered = order;
    spx_free(order);
    sprax_matrix_destroy(&a);
    return reordered;
}

TEST(only_a_shuffled_mesh_is_reordered)
{
    assert_true(is_reordered("mesh:100000:1:100000:8", 1000000));
    assert_false(is_reordered("mesh:30000:1:30000:8", 10));
    assert_false(is_reordered("random:30000", 1000000));
    assert_false(is_reordered("poisson7:30", 1000000));
}

/* A profile in which one format seems a little faster than all the others. */
static void save_profile(const char *name, spx_family favourite)
{
    spx_rates rates = {0};
    for (int family = 0; family < SPX_FAMILY_COUNT; family++)
        rates.rate[family][SPX_TERM_CALL] = family == (int)favourite ? 1e-6 : 1.2e-6;
    spx_text json = {0};
    spx_profile_render(&rates, spx_processor(), &json);
    save_text(name, json.data);
    spx_text_discard(&json);
}

static void need_json_reader(void)
{
    if (!strstr(sprax_built_with(), "cJSON")) skip();
}

TEST(a_profile_steers_the_choice_and_trials_keep_the_fastest)
{
    need_json_reader();
    save_profile("profile.json", SPX_FAMILY_COO);
    assert_plan(generated("poisson9:50", "profile=profile.json"), 100000, "coo",
                "profile: profile.json");

    sprax_matrix *a = generated("poisson9:50", "profile=profile.json threads=1");
    assert_ok(sprax_matrix_tune(a, 100000, 60));
    const spx_plan *plan = a->multiplier[SPRAX_NO_TRANSPOSE].plan;
    const double chosen = spx_plan_candidate(plan, sprax_matrix_format(a))->measured_seconds;
    assert_int_equal(plan->decider, SPX_BY_TRIAL);
    for (int c = 0; c < plan->count; c++)
        assert_true(chosen > 0 && plan->candidate[c].measured_seconds >= chosen);
    assert_multiplies(a);
    sprax_matrix_destroy(&a);
}

TEST(a_misleading_sample_is_caught_at_conversion)
{
    need_json_reader();
    save_profile("profile.json", SPX_FAMILY_SELL_TRIANGLE);
    sprax_matrix *a = generated("mesh:5000", "profile=profile.json");
    ((double *)spx_matrix_csr(a)->value)[1] *= 2;
    assert_plan(a, 100000, "csr", "refused");
}

TEST(every_cut_of_a_profile_or_plan_is_passed_over)
{
    sprax_matrix *a = generated("poisson9:20", "format=jds");
    assert_ok(sprax_matrix_save_plan(a, "plan.json"));
    sprax_matrix_destroy(&a);
    save_profile("profile.json", SPX_FAMILY_COO);
    for (size_t tenth = 0, count; tenth < 10; tenth++) {
        const char *bytes = load_bytes("profile.json", &count);
        save_bytes("cut.json", bytes, count * tenth / 10);
        assert_plan(generated("poisson9:20", "profile=cut.json"), 100000, "",
                    "in place of cut.json");
        bytes = load_bytes("plan.json", &count);
        save_bytes("cut.json", bytes, count * tenth / 10);
        assert_plan(generated("poisson9:20", "plan=cut.json"), 1, "csr", "passed over: cut.json");
    }
}

TEST(a_plan_holds_for_new_values_but_not_for_another_pattern)
{
    need_json_reader();
    sprax_matrix *a = generated("poisson7:5:6:7", "format=sell+triangle");
    assert_ok(sprax_matrix_save_plan(a, "plan.json"));
    sprax_matrix_destroy(&a);
    assert_plan(generated("diffusion7:5:6:7", "plan=plan.json"), 1, "sell+triangle", "saved plan");

    a = generated("diffusion7:5:6:7", "");
    assert_ok(sprax_matrix_load_plan(a, "plan.json"));
    assert_plan(a, 100000, "sell+triangle", "by name");

    a = generated("poisson7:7:6:5", "");
    assert_fails(sprax_matrix_load_plan(a, "plan.json"), SPRAX_ERROR_INPUT, "another pattern");
    assert_fails(sprax_matrix_load_plan(a, save_text("new.json", "{\"sprax_plan\": 2}")),
                 SPRAX_ERROR_INPUT, "version 2");
    assert_fails(sprax_matrix_load_plan(a, "."), SPRAX_ERROR_INPUT, "directory");
    assert_plan(a, 1, "csr", "");

    a = generated("poisson7:5:6:7", "plan=plan.json");
    ((double *)spx_matrix_csr(a)->value)[1] *= 2;
    assert_fails(sprax_matrix_load_plan(a, "plan.json"), SPRAX_ERROR_UNSUPPORTED, "symmetric");
    assert_plan(a, 1, "csr", "passed over");
}

static sprax_status tune_and_explain(void *a)
{
    char *text = NULL;
    sprax_status status = sprax_matrix_tune(a, 100000, 0.002);
    if (status == SPRAX_OK) status = sprax_matrix_explain(a, SPRAX_AS_JSON, &text);
    if (status == SPRAX_OK) status = sprax_matrix_save_plan(a, "plan.json");
    if (status == SPRAX_OK) status = sprax_plot_pattern(a, NULL, "pattern.svg");
    sprax_text_destroy(&text);
    return status;
}

TEST(allocations_may_fail)
{
    sprax_matrix *a = generated("banded:40", "");
    fail_each_allocation(tune_and_explain, a);
    assert_multiplies(a);
    sprax_matrix_destroy(&a);
}

RUN_TESTS(cmocka_unit_test(clear_cases_get_their_formats), cmocka_unit_test(little_work_stays_csr),
          cmocka_unit_test(every_shape_and_type_is_planned_and_tried),
          cmocka_unit_test(only_a_shuffled_mesh_is_reordered),
          cmocka_unit_test(a_profile_steers_the_choice_and_trials_keep_the_fastest),
          cmocka_unit_test(a_misleading_sample_is_caught_at_conversion),
          cmocka_unit_test(every_cut_of_a_profile_or_plan_is_passed_over),
          cmocka_unit_test(a_plan_holds_for_new_values_but_not_for_another_pattern),
          cmocka_unit_test(allocations_may_fail))
