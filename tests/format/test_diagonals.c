#include "format/estimates.h"
#include "support/format_check.h"
#include "support/generated.h"
#include "support/support.h"

static const char *const formats[] = {"dia", "diagonals", "diagonals+triangle"};

/* More diagonals than one pass takes, and more rows between two of their ends. */
TEST(many_long_diagonals_match_the_plain_loop)
{
    sprax_csr a = generated("diffusion27:5:3:700");
    for (int f = 0; f < COUNT(formats); f++) check_format_on(formats[f], "27 diagonals", &a);
    spx_csr_free(&a);
}

TEST(no_indices_are_stored_and_the_estimates_know)
{
    sprax_csr a = generated("diffusion7:30");
    const double entries = (double)spx_csr_entries(&a);
    assert_near(bytes_an_entry("dia", &a), 8.2, 0.2);
    assert_near(bytes_an_entry("diagonals+triangle", &a), 4.7, 0.2);
    assert_near(spx_dia_estimate(&a, 2000, 3 * entries), 7 * 27000 - 2 * (1 + 30 + 900), 0);
    assert_near(spx_strips_estimate(&a, 8000) / entries, bytes_an_entry("diagonals", &a) / 8.65,
                0.05);
    spx_csr_free(&a);
}

TEST(the_estimate_sees_diagonals_that_the_sample_misses)
{
    sprax_csr a = generated("matrow:50000:1");
    assert_true(isinf(spx_dia_estimate(&a, 100, 1e6)));
    spx_csr_free(&a);
}

TEST(one_triangle_needs_symmetry)
{
    assert_refused("diagonals+triangle", "banded:100", "symmetric");
}

TEST(any_allocation_may_fail)
{
    sprax_csr a = generated("diffusion7:5");
    for (int f = 0; f < COUNT(formats); f++) convert_without_memory(formats[f], &a);
    spx_csr_free(&a);
}

RUN_TESTS(cmocka_unit_test(many_long_diagonals_match_the_plain_loop),
          cmocka_unit_test(no_indices_are_stored_and_the_estimates_know),
          cmocka_unit_test(the_estimate_sees_diagonals_that_the_sample_misses),
          cmocka_unit_test(one_triangle_needs_symmetry), cmocka_unit_test(any_allocation_may_fail))
