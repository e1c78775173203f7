#include "support/support.h"

#include "base/options.h"

#include <stdlib.h>

TEST(every_default_is_a_value_that_its_option_accepts)
{
    sprax_options *options = options_of(" ");
    for (int i = 0; sprax_option_at(i); i++) {
        const sprax_option_info *info = sprax_option_at(i);
        assert_string_equal(sprax_options_get(options, info->name), info->default_value);
        assert_ok(sprax_options_set(options, info->name, info->default_value));
    }
    sprax_options_destroy(&options);
    assert_null(options);
}

TEST(lists_take_commas_quotes_hyphens_and_nesting)
{
    sprax_options *options = options_of("rtol=0.5,max-iterations=1e3 stop='count(3) or time(1)'\n"
                                        "inner.inner.method=cg");
    assert_true(spx_option_number(options, SPX_OPTION_RTOL) == 0.5);
    assert_int_equal(spx_option_integer(options, SPX_OPTION_MAX_ITERATIONS, -1), 1000);
    assert_string_equal(sprax_options_get(options, "stop"), "count(3) or time(1)");
    assert_string_equal(sprax_options_get(options, "inner.method"), "auto");
    sprax_options *inner = NULL;
    assert_ok(spx_options_inner(options, &inner));
    assert_string_equal(sprax_options_get(inner, "inner.method"), "cg");
    assert_string_equal(sprax_options_get(inner, "rtol"), "auto");
    sprax_options_destroy(&inner);
    sprax_options_destroy(&options);
}

TEST(a_refused_value_names_the_cause_and_changes_nothing)
{
    static const char *const bad[][2] = {
        {"rtol=-1", "at least 0"},
        {"rtol=0,5", "NAME=VALUE"},
        {"rtol=nan", "finite number"},
        {"rtol=1e-8x", "finite number"},
        {"threads=1.5", "whole number"},
        {"threads=0", "at least 1"},
        {"threads=9999", "at most 256"},
        {"direct=maybe", "on|off"},
        {"direct=o", "on|off"},
        {"max_iter=3", "did you mean 'max_iterations'"},
        {"stop='count(3)", "closing quote"},
    };
    sprax_options *options = options_of("threads=3");
    for (int i = 0; i < COUNT(bad); i++)
        assert_fails(sprax_options_parse(options, bad[i][0]), SPRAX_ERROR_INPUT, bad[i][1]);
    assert_fails(sprax_options_set(
                     options, "inner.inner.inner.inner.inner.inner.inner.inner.inner.rtol", "1"),
                 SPRAX_ERROR_UNSUPPORTED, "at most 8");
    assert_string_equal(sprax_options_get(options, "threads"), "3");
    assert_null(sprax_options_get(options, "nothing"));
    sprax_options_destroy(&options);
}

TEST(the_program_wins_over_the_environment)
{
    setenv("SPRAX_OPTIONS", "rtol=1e-3 method=cg", 1);
    sprax_options *own = options_of("rtol=1e-6"), *plain = options_of(" ");
    assert_string_equal(sprax_options_get(own, "rtol"), "1e-6");
    assert_string_equal(sprax_options_get(own, "method"), "cg");
    assert_ptr_equal(spx_options_prevailing(plain, own, SPX_OPTION_RTOL), own);
    assert_ptr_equal(spx_options_prevailing(own, plain, SPX_OPTION_RTOL), own);
    sprax_options_destroy(&own);
    sprax_options_destroy(&plain);

    setenv("SPRAX_OPTIONS", "rtl=1", 1);
    assert_fails(sprax_options_create(NULL, &own), SPRAX_ERROR_INPUT, "SPRAX_OPTIONS: unknown");
    assert_null(own);
    unsetenv("SPRAX_OPTIONS");
}

static sprax_status set_and_copy(void *data)
{
    sprax_options *options = NULL, *copy = NULL;
    (void)data;
    sprax_status status = sprax_options_create(NULL, &options);
    if (status == SPRAX_OK) status = sprax_options_parse(options, "rtol=1 inner.method=cg");
    if (status == SPRAX_OK) status = spx_options_suggest(options, "rtol=2 restart=7");
    if (status == SPRAX_OK) status = sprax_options_create(options, &copy);
    if (status == SPRAX_OK) {
        assert_string_equal(sprax_options_get(copy, "rtol"), "1");
        assert_string_equal(sprax_options_get(copy, "restart"), "7");
    }
    sprax_options_destroy(&options);
    sprax_options_destroy(&copy);
    return status;
}

TEST(every_allocation_may_fail)
{
    fail_each_allocation(set_and_copy, NULL);
}

RUN_TESTS(cmocka_unit_test(every_default_is_a_value_that_its_option_accepts),
          cmocka_unit_test(lists_take_commas_quotes_hyphens_and_nesting),
          cmocka_unit_test(a_refused_value_names_the_cause_and_changes_nothing),
          cmocka_unit_test(the_program_wins_over_the_environment),
          cmocka_unit_test(every_allocation_may_fail))
