#include "format/storage.h"
#include "support/format_check.h"
#include "support/support.h"

TEST(every_listed_format_matches_the_plain_loop)
{
    const char *names[64] = {"csr+reorder"}; /* where the inner format borrows */
    int count = 1;
    while (count < COUNT(names) && (names[count] = spx_format_name(count - 1))) count++;
    assert_true(count < COUNT(names));
    check_formats(names, count);
}

TEST(transposed_products_match_the_plain_loop)
{
    check_transposed_products();
}

RUN_TESTS(cmocka_unit_test(every_listed_format_matches_the_plain_loop),
          cmocka_unit_test(transposed_products_match_the_plain_loop))
