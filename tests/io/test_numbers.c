#include "io/text/number.h"
#include "support/support.h"

#include <float.h>
#include <string.h>

/* NaN unless the whole text is a number. */
static double scan(const char *text)
{
    double value = 0;
    const char *end = text + strlen(text);
    return spx_scan_real(SPRAX_DOUBLE, text, end, &value) == end ? value : NAN;
}

TEST(takes_the_spellings_of_c_and_fortran)
{
    const struct {
        const char *text;
        double value;
    } cases[] = {{"+4.25", 4.25},
                 {"1.5D+02", 150},
                 {"-2.75d-03", -2.75e-3},
                 {".625", .625},
                 {"17.", 17},
                 {"0.4821-117", 0.4821e-117},
                 {"6D0", 6},
                 {"-.73+104", -0.73e104},
                 {"1.0E+003", 1000},
                 {"2.5Q1", 25},
                 {"4.9e-324", 0x1p-1074},
                 {"1e-999999999999", 0},
                 {"00012.50", 12.5},
                 {"1.7976931348623157e308", DBL_MAX}};
    for (int i = 0; i < COUNT(cases); i++) assert_true(scan(cases[i].text) == cases[i].value);
}

TEST(refuses_everything_else)
{
    const char *cases[] = {"",      "-",    ".",   "e5",  "1e",    "1e+", "1,5", "1.2.3", "1-2",
                           "1.5-2", "0x10", "nan", "inf", "1e309", "--1", "+-1", "1_000", "1D999"};
    for (int i = 0; i < COUNT(cases); i++) assert_true(isnan(scan(cases[i])));
}

TEST(rounds_correctly_next_to_a_tie)
{
    assert_true(scan("9007199254740993") == 0x1p53);
    assert_true(scan("9007199254740993.0000000000000000000000001") == 0x1p53 + 2);
    assert_true(scan("+900719925474099.30000000000000000000000001D1") == 0x1p53 + 2);

    /* By way of a double this would round twice, to 1. */
    const char *cases[] = {"1.000000059604644775390625000001",
                           "1.000000059604644775390625000001D0"};
    for (int i = 0; i < COUNT(cases); i++) {
        float value = 0;
        assert_non_null(spx_scan_real(SPRAX_FLOAT, cases[i], strchr(cases[i], '\0'), &value));
        assert_true(value == 1 + FLT_EPSILON);
    }
}

TEST(whole_numbers_may_be_spelled_as_reals)
{
    const char *cases[] = {"120", "+120", "120.0", "1.200000000000000000e+02"}, *fraction = "1.5";
    int64_t value = 0;
    for (int i = 0; i < COUNT(cases); i++) {
        const char *end = strchr(cases[i], '\0');
        assert_ptr_equal(spx_scan_integer(cases[i], end, &value), end);
        assert_int_equal(value, 120);
    }
    assert_null(spx_scan_integer(fraction, fraction + 3, &value));
}

TEST(prints_integers_of_every_length)
{
    char text[SPX_NUMBER_ROOM];
    const uint32_t values[] = {0, 9, 10, 999999999, 1000000000, UINT32_MAX};
    const char *spelled[] = {"0", "9", "10", "999999999", "1000000000", "4294967295"};
    for (int i = 0; i < COUNT(values); i++) {
        *spx_print_integer(values[i], text) = '\0';
        assert_string_equal(text, spelled[i]);
    }
}

RUN_TESTS(cmocka_unit_test(takes_the_spellings_of_c_and_fortran),
          cmocka_unit_test(refuses_everything_else),
          cmocka_unit_test(rounds_correctly_next_to_a_tie),
          cmocka_unit_test(whole_numbers_may_be_spelled_as_reals),
          cmocka_unit_test(prints_integers_of_every_length))
