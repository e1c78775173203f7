/* What sliced ELL and blocks store and refuse. test_products.c checks their results. */
#include "base/scalar.h"
#include "format/block_shape.h"
#include "format/sell.h"
#include "format/storage.h"
#include "support/generated.h"
#include "support/support.h"
#include "support/zoo.h"

static double zoo_bytes(const char *name, const char *format)
{
    sprax_csr a = zoo_matrix(zoo_find(name), SPRAX_DOUBLE);
    const double bytes = bytes_an_entry(format, &a);
    spx_csr_free(&a);
    return bytes;
}

TEST(formats_store_less_than_csr)
{
    assert_true(zoo_bytes("symmetric band", "csr") > 12);
    assert_true(zoo_bytes("symmetric band", "sell") < 10.6);
    assert_true(zoo_bytes("symmetric band", "sell+triangle") < 6.3);
    assert_true(zoo_bytes("3 x 3 blocks", "blocks") < 9.2);
    assert_true(zoo_bytes("3 x 3 blocks", "blocks+triangle") < 5.7);
}

TEST(a_dense_row_causes_little_padding)
{
    assert_true(zoo_bytes("dense rows", "sell") < 12);
    assert_true(zoo_bytes("arrow", "sell") < 12);
}

TEST(values_are_narrowed_only_if_all_are_exact)
{
    static const double inexact[] = {0.1, 1e300, 0x1p-140, 1 + 0x1p-24};
    sprax_csr a = zoo_matrix(zoo_find("constant stencil"), SPRAX_DOUBLE);
    assert_true(bytes_an_entry("sell", &a) < 7);
    for (int i = 0; i < COUNT(inexact); i++) {
        spx_scalar_store(a.type, inexact[i], a.value, spx_csr_entries(&a) - 1);
        assert_true(bytes_an_entry("sell", &a) > 10);
    }
    spx_csr_free(&a);
}

TEST(the_estimate_is_near_what_is_stored)
{
    sprax_csr a = zoo_matrix(zoo_find("symmetric band"), SPRAX_DOUBLE);
    const double entries = (double)spx_csr_entries(&a);
    for (int triangle = 0; triangle < 2; triangle++) {
        const double stored = bytes_an_entry(triangle ? "sell+triangle" : "sell", &a);
        assert_near(spx_sell_estimate(&a, triangle, 4000).bytes / entries, stored, 0.1 * stored);
    }
    spx_csr_free(&a);
}

TEST(block_shapes_are_found_despite_holes)
{
    for (const zoo_animal *animal = zoo; animal < zoo + zoo_size; animal++) {
        if (animal->height == 1 && animal != zoo_find("scattered")) continue;
        sprax_csr a = zoo_matrix(animal, SPRAX_DOUBLE);
        const spx_block_shape shape = spx_block_shape_of(&a);
        assert_int_equal(shape.rows, animal->height);
        assert_int_equal(shape.cols, animal->width);
        assert_near(shape.fill, 1.03, 0.04);
        if (animal->symmetry) assert_int_equal(spx_square_block_shape_of(&a).rows, animal->height);
        spx_csr_free(&a);
    }
}

static bool blocks_and_a_long_row(const zoo_animal *self, int64_t i, int64_t j)
{
    return i == 6 ? j % self->width == 0 : i / self->height == j / self->width;
}

TEST(a_sample_that_misleads_does_not_blow_up)
{
    const zoo_animal animal = {"", 300, 6000, blocks_and_a_long_row, ZOO_GENERAL, 6, 6, 0, 1};
    sprax_csr a = zoo_matrix(&animal, SPRAX_DOUBLE);
    assert_int_equal(spx_block_shape_of(&a).rows, 6);
    assert_true(bytes_an_entry("blocks", &a) < 14);
    spx_csr_free(&a);
}

static void assert_zoo_refused(const char *name, sprax_type type, const char *format,
                               sprax_status status, const char *words)
{
    sprax_csr a = zoo_matrix(zoo_find(name), type);
    spx_storage *s = NULL;
    assert_fails(spx_storage_create(&a, format, &s), status, words);
    assert_null(s);
    spx_csr_free(&a);
}

TEST(refusals_name_the_cause)
{
    assert_zoo_refused("scattered", SPRAX_DOUBLE, "sell+triangle", SPRAX_ERROR_UNSUPPORTED,
                       "symmetric");
    assert_zoo_refused("wide", SPRAX_FLOAT, "blocks+triangle", SPRAX_ERROR_UNSUPPORTED,
                       "symmetric");
    assert_zoo_refused("wide", SPRAX_DOUBLE, "sell+reorder", SPRAX_ERROR_UNSUPPORTED, "square");
    assert_zoo_refused("dense", SPRAX_LONG_DOUBLE, "blocks", SPRAX_ERROR_UNSUPPORTED, "use 'csr'");
    assert_zoo_refused("dense", SPRAX_DOUBLE, "sell+reorder+reorder", SPRAX_ERROR_INPUT, "blocks");
    assert_zoo_refused("dense", SPRAX_DOUBLE, "+reorder", SPRAX_ERROR_INPUT, "blocks");
}

RUN_TESTS(cmocka_unit_test(formats_store_less_than_csr),
          cmocka_unit_test(a_dense_row_causes_little_padding),
          cmocka_unit_test(values_are_narrowed_only_if_all_are_exact),
          cmocka_unit_test(the_estimate_is_near_what_is_stored),
          cmocka_unit_test(block_shapes_are_found_despite_holes),
          cmocka_unit_test(a_sample_that_misleads_does_not_blow_up),
          cmocka_unit_test(refusals_name_the_cause))
