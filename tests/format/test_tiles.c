#include "format/estimates.h"
#include "support/format_check.h"
#include "support/generated.h"
#include "support/support.h"

/* Every coding leaves the diagonal free. */
static double by_column(int64_t row, int64_t col, double old)
{
    return row == col ? old : 1e-6 / (double)(1 + col);
}

static double by_row(int64_t row, int64_t col, double old)
{
    return by_column(col, row, old * 1e-6);
}

static double from_table(int64_t row, int64_t col, double old)
{
    return row == col ? old : (double)((row + 7 * col) % 256) - 100;
}

static double one_too_many(int64_t row, int64_t col, double old)
{
    return row == col ? old : (double)((row + 7 * col) % 257) - 100;
}

static const struct {
    const char *name;
    double (*value)(int64_t row, int64_t col, double old);
    double bytes; /* an entry */
} codings[] = {{"by column", by_column, 4},
               {"by row", by_row, 4},
               {"table", from_table, 5},
               {"one value too many", one_too_many, 12}};

TEST(every_coding_matches_the_plain_loop)
{
    const char *specs[] = {"power-law:1500:6", "random:900:70000:4"};
    for (int c = 0; c < COUNT(specs) * COUNT(codings); c++) {
        sprax_csr a = generated(specs[c / COUNT(codings)]);
        revalue(&a, codings[c % COUNT(codings)].value);
        check_format_on("tiles", codings[c % COUNT(codings)].name, &a);
        convert_without_memory("tiles", &a);
        spx_csr_free(&a);
    }
}

/* No cache makes a panel this high, with packed rows or without. */
TEST(several_panels_match_the_plain_loop)
{
    sprax_csr a = generated("random:140000:40000:2");
    check_format_on("tiles", "tall", &a);
    revalue(&a, by_row);
    check_format_on("tiles", "tall, by row", &a);
    spx_csr_free(&a);
}

TEST(the_cheapest_coding_is_found_and_estimated)
{
    for (int c = 0; c < COUNT(codings); c++) {
        sprax_csr a = generated("random:2000:2000:60");
        revalue(&a, codings[c].value);
        assert_near(bytes_an_entry("tiles", &a), codings[c].bytes + 0.25, 0.25);
        assert_near(spx_tiles_estimate(&a, 5000) / (double)spx_csr_entries(&a),
                    codings[c].bytes + 0.25, 0.25);
        spx_csr_free(&a);
    }
}

TEST(one_value_a_row_overflows_no_sooner_than_the_plain_loop)
{
    sprax_csr a = generated("random:300");
    revalue(&a, by_row);
    assert_no_overflow("tiles", &a, 1e308);
    spx_csr_free(&a);
}

RUN_TESTS(cmocka_unit_test(every_coding_matches_the_plain_loop),
          cmocka_unit_test(several_panels_match_the_plain_loop),
          cmocka_unit_test(the_cheapest_coding_is_found_and_estimated),
          cmocka_unit_test(one_value_a_row_overflows_no_sooner_than_the_plain_loop))
