#include "support/format_check.h"
#include "support/support.h"

TEST(every_listed_format_matches_the_plain_loop)
{
    check_listed_formats();
}

TEST(transposed_products_match_the_plain_loop)
{
    check_transposed_products();
}

RUN_TESTS(cmocka_unit_test(every_listed_format_matches_the_plain_loop),
          cmocka_unit_test(transposed_products_match_the_plain_loop))
