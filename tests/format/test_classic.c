#include "support/generated.h"
#include "support/support.h"

TEST(formats_that_would_blow_up_are_refused_with_the_numbers)
{
    assert_refused("dense", "diagonal:100000", "10000000000 slots for 100000 entries");
    assert_refused("ell", "matrow:100000", "blow up");
    assert_refused("dia", "matcol:100000", "blow up");
}

TEST(the_others_hold_a_full_row_or_column_in_proportion)
{
    const char *formats[] = {"csc", "coo", "coo+columns", "jds", "tiles"};
    for (int c = 0; c < 2; c++) {
        sprax_csr a = generated(c ? "matcol:100000" : "matrow:100000");
        for (int f = 0; f < COUNT(formats); f++) assert_true(bytes_an_entry(formats[f], &a) <= 16);
        spx_csr_free(&a);
    }
}

TEST(any_allocation_may_fail)
{
    const char *formats[] = {"csc", "coo", "coo+columns", "ell", "jds", "dense"};
    sprax_csr a = generated("random:60:50");
    for (int f = 0; f < COUNT(formats); f++) convert_without_memory(formats[f], &a);
    spx_csr_free(&a);
}

RUN_TESTS(cmocka_unit_test(formats_that_would_blow_up_are_refused_with_the_numbers),
          cmocka_unit_test(the_others_hold_a_full_row_or_column_in_proportion),
          cmocka_unit_test(any_allocation_may_fail))
