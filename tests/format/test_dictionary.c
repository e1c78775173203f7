#include "format/estimates.h"
#include "support/format_check.h"
#include "support/generated.h"
#include "support/support.h"

#include <stdlib.h>

/* On a 37 x 5 x 4 grid: one value for each number of axes stepped along, and a wind along x. */
static double trilinear(int64_t row, int64_t col, double old)
{
    const int64_t dx = col % 37 - row % 37;
    const int64_t steps =
        llabs(dx) + llabs(col / 37 % 5 - row / 37 % 5) + llabs(col / 185 - row / 185);
    return old / (double)(3 + steps) + 0.01 * (double)dx;
}

static double with_odd_rows(int64_t row, int64_t col, double old)
{
    return row % 23 == 7 ? old + sin((double)(row + 3 * col)) : old;
}

static double tiny(int64_t row, int64_t col, double old)
{
    return row == col ? 1e-3 : old * 1e-3;
}

TEST(runs_of_any_length_match_the_plain_loop)
{
    const char *specs[] = {"poisson27:3:4:5",   "poisson27:11:4:3",  "poisson27:19:4:4",
                           "poisson27:261:3:3", "poisson27:600:3:2", "poisson9:40:5",
                           "poisson7:67:3:3",   "poisson5:300:1"};
    for (int c = 0; c < COUNT(specs); c++) {
        sprax_csr a = generated(specs[c]);
        check_format_on("dictionary", specs[c], &a);
        revalue(&a, with_odd_rows);
        check_format_on("dictionary", "with odd rows", &a);
        spx_csr_free(&a);
    }
}

TEST(several_line_sums_match_the_plain_loop)
{
    sprax_csr a = generated("poisson27:37:5:4");
    revalue(&a, trilinear);
    check_format_on("dictionary", "trilinear", &a);
    convert_without_memory("dictionary", &a);
    spx_csr_free(&a);
}

TEST(line_sums_overflow_no_sooner_than_the_plain_loop)
{
    sprax_csr a = generated("poisson27:40:4:4");
    revalue(&a, tiny);
    assert_no_overflow("dictionary", &a, 1e308);
    spx_csr_free(&a);
}

TEST(a_stencil_takes_almost_no_room_and_the_estimate_knows)
{
    sprax_csr a = generated("poisson7:50");
    assert_true(bytes_an_entry("dictionary", &a) < 0.1);
    const spx_dictionary_size size = spx_dictionary_estimate(&a, 30000);
    assert_false(size.is_refused);
    assert_near(size.runs, 3 * 50 * 50, 2500);
    assert_near(size.vector_entries / (double)spx_csr_entries(&a), 0.96, 0.03);
    spx_csr_free(&a);
}

TEST(rows_that_do_not_repeat_are_refused)
{
    assert_refused("dictionary", "diffusion7:30", "rows that repeat");
    sprax_csr a = generated("diffusion7:30");
    assert_true(spx_dictionary_estimate(&a, 3000).is_refused);
    spx_csr_free(&a);
}

RUN_TESTS(cmocka_unit_test(runs_of_any_length_match_the_plain_loop),
          cmocka_unit_test(several_line_sums_match_the_plain_loop),
          cmocka_unit_test(line_sums_overflow_no_sooner_than_the_plain_loop),
          cmocka_unit_test(a_stencil_takes_almost_no_room_and_the_estimate_knows),
          cmocka_unit_test(rows_that_do_not_repeat_are_refused))
