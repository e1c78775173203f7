#include "solve/criterion.h"
#include "support/support.h"

#include <string.h>

/* The 2-norm halves from 1024 until iteration 10, then stays; the 1-norm doubles; the max-norm
 * falls tenfold; an iteration takes two seconds. */
static spx_criterion_state state_at(int k)
{
    return (spx_criterion_state){
        k, 2.0 * k, {ldexpl(1, k < 10 ? 10 - k : 0), ldexpl(1, k), powl(10, -k)}};
}

TEST(criteria_stop_where_they_should_and_say_why)
{
    static const struct {
        const char *text, *verdict;
        int iteration;
        bool success;
    } cases[] = {{"count(0)", "count(0)", 0, true},
                 {" absolute( 128 ) ", "absolute( 128 )", 3, true},
                 {"relative(0.25, 2)", "relative(0.25, 2)", 2, true},
                 {"relative(2e-4,max)", "relative(2e-4,max)", 4, true},
                 {"divergence(100, 1) or count(7)", "divergence(100, 1) and count(7)", 7, false},
                 {"stagnation(0.01, 5)", "stagnation(0.01, 5)", 14, false},
                 {"relative(1e-9) or time(9)", "time(9)", 5, false},
                 {"relative(0.5) and time(9)", "relative(0.5) and time(9)", 5, true},
                 {"count(3) or count(2) and count(9)", "count(3)", 3, true},
                 {"(count(3) or count(20)) and count(9)", "count(3) and count(9)", 9, true},
                 {"not absolute(10, 1)", "not absolute(10, 1)", 4, false},
                 {"not not count(1) and not(count(9)) and absolute(256)",
                  "not not count(1) and not(count(9)) and absolute(256)", 2, true}};
    for (int c = 0; c < COUNT(cases); c++) {
        spx_criterion *criterion = NULL;
        assert_ok(spx_criterion_parse(cases[c].text, &criterion));
        for (int round = 0; round < 2; round++)
            for (int k = 0; k <= cases[c].iteration; k++) {
                const spx_criterion_state now = state_at(k);
                assert_int_equal(spx_criterion_met(criterion, &now), k == cases[c].iteration);
            }
        char line[100], stub[4];
        assert_int_equal(spx_criterion_verdict(criterion, line, sizeof line), cases[c].success);
        assert_string_equal(line, cases[c].verdict);
        assert_int_equal(spx_criterion_verdict(criterion, stub, sizeof stub), cases[c].success);
        assert_int_equal(spx_criterion_needs(criterion, SPRAX_NORM_MAX), !!strstr(line, "max"));
        spx_criterion_destroy(&criterion);
    }
}

TEST(bad_text_is_refused_with_its_place)
{
    static const char *const cases[][2] = {{"", "at the end"},
                                           {"relativ(1)", "column 1"},
                                           {"count 3", "'('"},
                                           {"count(1.5)", "a count"},
                                           {"time(-1)", "0 or more"},
                                           {"absolute(nan)", "a number"},
                                           {"relative(1, 12)", "1, 2 or max"},
                                           {"count(1, 2)", "')'"},
                                           {"stagnation(0.1)", "window"},
                                           {"stagnation(0.1, 1)", "2 or more"},
                                           {"(count(1)", "')'"},
                                           {"count(1) orcount(2)", "column 10"},
                                           {"count(1) and", "at the end"}};
    spx_criterion *criterion = NULL;
    for (int c = 0; c < COUNT(cases); c++)
        assert_fails(spx_criterion_parse(cases[c][0], &criterion), SPRAX_ERROR_INPUT, cases[c][1]);

    static char text[12000];
    memset(text, '(', sizeof text - 1);
    assert_fails(spx_criterion_parse(text, &criterion), SPRAX_ERROR_UNSUPPORTED, "32 deep");
    for (size_t i = 0; i < sizeof text - 1; i++) text[i] = "count(1) or "[i % 12];
    assert_fails(spx_criterion_parse(text, &criterion), SPRAX_ERROR_UNSUPPORTED, "128 tests");
    assert_null(criterion);
}

static sprax_status parse(void *text)
{
    spx_criterion *criterion = NULL;
    const sprax_status status = spx_criterion_parse(text, &criterion);
    spx_criterion_destroy(&criterion);
    return status;
}

TEST(allocations_may_fail)
{
    fail_each_allocation(parse, "count(1)");
}

RUN_TESTS(cmocka_unit_test(criteria_stop_where_they_should_and_say_why),
          cmocka_unit_test(bad_text_is_refused_with_its_place),
          cmocka_unit_test(allocations_may_fail))
